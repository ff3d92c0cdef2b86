"""Rows from a table that names its columns."""

from collections.abc import Iterator, Sequence

from rulerent.core.hints import excerpt
from rulerent.corpus.cells import Record
from rulerent.corpus.fields import field_for, find_fields
from rulerent.corpus.generated import MARK_KEY
from rulerent.corpus.labels import label_for
from rulerent.corpus.source import Row, Source


def find_header(records: Sequence[Record]) -> Record | None:
    """The row that names both an input and a label column, which no mistyped case does."""
    commented = None
    in_preamble = True
    for record in records:
        fields = [field_for(name) for name in _names(record)]
        if {"input", "label"} <= set(fields):
            if not record.is_comment or record.cells[0].strip() == "#":
                return record
            if in_preamble and all(fields[index] for index in record.filled):
                commented = record
        in_preamble = in_preamble and record.is_comment
    return commented


def read_headed(records: Sequence[Record], header: Record, delimiter: str, source: Source) -> Iterator[Row]:
    names = _names(header)
    columns = {field: names.index(name) for field, name in find_fields(names, source, header.line).items()}
    if MARK_KEY in (folded := [name.casefold() for name in names]):
        columns[MARK_KEY] = folded.index(MARK_KEY)
    body = []
    for record in records:
        if _names(record) == names:
            continue
        if record.line < header.line:
            _check_title(record, columns, source)
        elif not record.is_comment or _is_case(record, columns, source):
            body.append(record)
    width = max([len(header.cells), min((len(record.cells) for record in body), default=0)])
    for record in body:
        last = record.filled[-1]
        # A comma in an unquoted payload pushes its tail into the next column, even if that leaves
        # only an empty cell over.
        is_shifted = delimiter != "\t" and len(record.cells) > width and last > columns["input"]
        if last > header.filled[-1] or is_shifted:
            raise source.error(
                f"the row has more cells than the header on line {header.line} names, so its payload "
                f"may be cut short. Quote a cell that holds {delimiter!r}, or name the extra column.",
                "malformed-row",
                record.line,
            )
        yield Row(record.line, {field: record.cell(index) for field, index in columns.items()})


def _names(record: Record) -> list[str]:
    return [record.cells[0].lstrip("\ufeff# ").strip(), *(cell.strip() for cell in record.cells[1:])]


def _check_title(record: Record, columns: dict[str, int], source: Source) -> None:
    if record.is_comment or len(record.filled) == 1:
        return
    if label_for(record.cell(columns["label"])):
        raise source.error(
            "this case stands above the header. Move the header to the top.", "malformed-row", record.line
        )
    source.warn(f"{excerpt(record.cells[0])} stands above the header and is read as a title.", record.line)


def _is_case(record: Record, columns: dict[str, int], source: Source) -> bool:
    """Whether a row that starts with `#` is a case after all: payloads can start with one too."""
    label = record.cell(columns["label"])
    if columns["label"] == 0 or not label.strip():
        return False
    if 0 in record.quoted:
        return True
    if columns["input"] == 0 and label_for(label):
        source.warn(
            "a row that starts with '#' is read as a case, since it has a label. "
            "Write \\u{23} for the '#' to confirm, or delete the row.",
            record.line,
        )
        return True
    source.warn("a row that starts with '#' is read as a comment, though it could be a case.", record.line)
    return False
