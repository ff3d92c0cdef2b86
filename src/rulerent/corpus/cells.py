"""CSV and TSV text, cut into cells.

The `csv` module cannot do this: it does not say whether a cell was quoted, which is how a
spreadsheet's TSV is told from one whose quotes are payload, and it knows nothing of comments.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from rulerent.corpus.fields import field_for
from rulerent.corpus.labels import label_for
from rulerent.corpus.source import Source

_QUOTED = re.compile(r' *"((?:[^"]++|"")*+)" *')
_DOCSTRING = re.compile(r'"[^"\t\n]*"')
_SEP_LINE = re.compile(r'"?sep=(.)"?[,;\t ]*$', re.IGNORECASE | re.MULTILINE)


@dataclass(frozen=True)
class Record:
    line: int
    cells: tuple[str, ...]
    quoted: frozenset[int] = frozenset()
    """The cells that lost a pair of quotes."""

    def cell(self, index: int) -> str:
        return self.cells[index] if index < len(self.cells) else ""

    @property
    def filled(self) -> list[int]:
        return [index for index, cell in enumerate(self.cells) if cell.strip()]

    @property
    def is_comment(self) -> bool:
        return _starts_comment(self.cells[0])


def split_table(text: str, source: Source, usual: str) -> tuple[str, list[Record]]:
    """The delimiter, and every record that is not blank."""
    if declared := _SEP_LINE.match(text):
        delimiter, text = declared[1], text[declared.end() :]
    else:
        delimiter = max((usual, "\t", ",", ";"), key=lambda each: _fit(text, each))
    if delimiter == "\t":
        records = _split_tsv(text, source)
    else:
        records = list(_split_quoted(text, delimiter, source))
        for record in records:
            if _swallows_a_row(record, delimiter):
                source.warn(
                    "a quoted cell runs over lines that look like rows. Check its closing quote.", record.line
                )
    return delimiter, [record for record in records if record.filled]


def _starts_comment(text: str) -> bool:
    return text.lstrip("\ufeff ").startswith("#")


def _fit(text: str, delimiter: str) -> int:
    return sum(_looks_like_row(line, delimiter) for line in text.split("\n") if not _starts_comment(line))


def _looks_like_row(line: str, delimiter: str) -> bool:
    return delimiter in line and any(_is_keyword(cell.strip('" ')) for cell in line.split(delimiter))


def _is_keyword(cell: str) -> bool:
    return len(cell) < 40 and bool(label_for(cell) or field_for(cell))


def _swallows_a_row(record: Record, delimiter: str) -> bool:
    lines = (line for cell in record.cells if "\n" in cell for line in cell.split("\n"))
    return any(_looks_like_row(line, delimiter) for line in lines)


def _split_tsv(text: str, source: Source) -> list[Record]:
    """Quotes are payload, unless the whole file is quoted as a spreadsheet would do it."""
    literal = [Record(number, tuple(line.split("\t"))) for number, line in enumerate(text.split("\n"), 1)]
    records = list(_split_quoted(text, "\t", None))
    wrapped = [(record, record.cells[index]) for record in records for index in record.quoted]
    if _labels_are_quoted(records):
        return list(_split_quoted(text, "\t", source))
    has_bare_quote = any(
        '"' in cell and index not in record.quoted
        for record in records
        if not record.is_comment
        for index, cell in enumerate(record.cells)
    )
    if not has_bare_quote and not any(_swallows_a_row(record, "\t") for record in records):
        if any(re.search('["\t\n]', cell) and not _DOCSTRING.fullmatch(cell) for _, cell in wrapped):
            return records
        # A spreadsheet also writes `"a, b"` and `"""a"""`, but so might the author of a payload.
        if wrapped and all(re.search('[,;"]', cell) for _, cell in wrapped):
            for record, _ in wrapped:
                source.warn(
                    "the quotes around a cell are read as a spreadsheet's, not as payload. "
                    "Write \\u{22} for one that is payload.",
                    record.line,
                )
            return records
    for record, cell in wrapped:
        if not record.is_comment and (not has_bare_quote or re.search('["\t\n]', cell)):
            source.warn(
                "the quotes around a cell are read as payload. Remove them, or write \\u{22} to confirm.",
                record.line,
            )
    return literal


def _labels_are_quoted(records: list[Record]) -> bool:
    """Whether some row has its keywords in quotes only, which no reading of quotes as payload can explain."""
    for record in records:
        keywords = {index for index, cell in enumerate(record.cells) if _is_keyword(cell)}
        if keywords and keywords <= record.quoted and not record.is_comment:
            return True
    return False


def _split_quoted(text: str, delimiter: str, source: Source | None) -> Iterator[Record]:
    """With a source, a cell that opens a quote and does not end with it is an error; else it is literal."""
    bare = re.compile(f"[^{re.escape(delimiter)}\n]*")
    at, line = 0, 1
    while at < len(text):
        start = at
        cells: list[str] = []
        quoted: set[int] = set()
        while not cells or text[at - 1 : at] == delimiter:
            plain = bare.match(text, at)
            assert plain is not None
            # A stray quote in a comment must not take the rows below with it.
            in_comment = bool(cells) and 0 not in quoted and _starts_comment(cells[0])
            match = _QUOTED.match(text, at)
            is_whole = match and text[match.end() : match.end() + 1] in (delimiter, "\n", "")
            if match and is_whole and not (in_comment and "\n" in match[1]):
                quoted.add(len(cells))
                cells.append(match[1].replace('""', '"'))
                at = match.end() + 1
            elif source and plain[0].lstrip(" ").startswith('"') and not in_comment:
                raise source.error(
                    "a cell opens a quote and does not end with it, so its end is unknown. "
                    "Quote the whole cell and double each quote inside it.",
                    "malformed-row",
                    line,
                )
            else:
                cells.append(plain[0])
                at = plain.end() + 1
        yield Record(line, tuple(cells), frozenset(quoted))
        line += text.count("\n", start, at)
