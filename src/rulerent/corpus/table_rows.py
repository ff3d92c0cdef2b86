"""Rows from CSV and TSV."""

import json
import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace

from rulerent.core.hints import pasting_slip
from rulerent.corpus.cells import Record, split_table
from rulerent.corpus.headed import find_header, read_headed
from rulerent.corpus.headless import read_headless
from rulerent.corpus.source import Row, Source

_ESCAPE = re.compile(r"\\u\{([0-9A-Fa-f]+)\}")
_FORMULA_ERRORS = ("#NAME?", "#VALUE!", "#REF!", "#ERROR!", "#DIV/0!")


def read_table(text: str, source: Source, *, usual: str) -> Iterator[Row]:
    """`usual` is the delimiter that the file's name suggests."""
    delimiter, records = split_table(text, source, usual)
    for record in records:
        if record.filled == [0] and record.cells[0].startswith("```") and not record.quoted:
            raise source.error(f"this is no case.{pasting_slip('```')}", "malformed-row", record.line)
    header = find_header(records)
    if header or delimiter != "\t":
        records = _unpadded(records)
    rows = (
        read_headed(records, header, delimiter, source)
        if header
        else read_headless(records, delimiter, source)
    )
    for row in rows:
        yield Row(row.line, {**row.values, "input": _payload(str(row.values["input"]), source, row.line)})


def _unpadded(records: Sequence[Record]) -> list[Record]:
    """A space after every delimiter is layout. After only some it is payload, as in ` rm -rf /`."""
    if not all(
        cell.startswith(" ")
        for record in records
        if not record.is_comment
        for index, cell in enumerate(record.cells)
        if index and cell and index not in record.quoted
    ):
        return list(records)
    return [
        replace(
            record,
            cells=tuple(
                cell if not index or index in record.quoted else cell.lstrip(" ")
                for index, cell in enumerate(record.cells)
            ),
        )
        for record in records
    ]


def _payload(cell: str, source: Source, line: int) -> object:
    def character(escape: re.Match[str]) -> str:
        if (code := int(escape[1], 16)) > sys.maxunicode:
            raise source.error(
                f"{escape[0]} is not a character. Correct it, or write \\u{{5C}} for its backslash.",
                "bad-input",
                line,
            )
        return chr(code)

    if cell in _FORMULA_ERRORS:
        message = (
            f"the input is {cell}: a spreadsheet took a payload that starts with =, + or - for a formula. "
            "Format the column as text, and type it again."
        )
        raise source.error(message, "bad-input", line)
    return _structured(cell) or _ESCAPE.sub(character, cell)


def _structured(cell: str) -> object:
    """The mapping that a cell spells, if it is an input. Other JSON, such as a tool's result, is text."""
    try:
        value = json.loads(cell) if cell.startswith("{") else None
    except (ValueError, RecursionError):
        return None
    if isinstance(value, dict) and (set(value) == {"text"} or {"tool_input", "hook_event_name"} & set(value)):
        return value
    return None
