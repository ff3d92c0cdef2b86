"""Rows from a table without a header, whose layout shows in where the labels are."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile

from rulerent.core.hints import excerpt, nearest
from rulerent.corpus.cells import Record
from rulerent.corpus.fields import field_for, names_of, slip_for
from rulerent.corpus.labels import INJECTION_WORDS, WORDS, label_for, normal
from rulerent.corpus.source import Row, Source

_FAMILY = re.compile(r"(\w[\w./-]*)?")


def read_headless(records: Sequence[Record], delimiter: str, source: Source) -> Iterator[Row]:
    rows = [record for record in records if not record.is_comment]
    if not rows:
        return
    # With one cell in every row there is no table for them to be the titles of.
    titles = list(takewhile(lambda record: record.filled[-1] == 0, rows))
    titles = titles if len(titles) < len(rows) else []
    rows = rows[len(titles) :]
    _refuse_partial_header(rows[0], source)
    layout = _layout(rows, source)
    spellings = {row.cell(layout.index("label")).strip() for row in rows}
    for title in titles:
        _check_title(title, spellings, delimiter, source)
    if layout[0] == "input":
        _refuse_hidden_cases(records, source)
    narrowest = min((len(row.cells) for row in rows if row.filled[-1] > 0), default=0)
    for row in rows:
        if problem := _misfit(row, layout, narrowest if delimiter != "\t" else None):
            raise source.error(
                f"{problem}. The columns are read as {', '.join(layout)}, separated by {delimiter!r}. "
                f"Write \\u{{{ord(delimiter):X}}} for one inside a payload, or add a header row.",
                "malformed-row",
                row.line,
            )
        yield Row(row.line, {field: row.cell(index) for index, field in enumerate(layout)})


def _misfit(row: Record, layout: tuple[str, ...], width: int | None) -> str | None:
    """`width` is set for CSV: payloads often hold its delimiter, so a last column cannot be optional."""
    last = row.filled[-1]
    if len(row.cells) == 1:
        return "the row has only one cell"
    if last >= len(layout):
        return "the row has too many cells"
    if width and len(row.cells) > width and last > layout.index("input"):
        return "the row has more cells than others, so its payload may be cut short"
    if "family" in layout and not _FAMILY.fullmatch(family := row.cell(layout.index("family")).strip()):
        return f"{excerpt(family)} is not a one-word family"
    return None


def _layout(rows: Sequence[Record], source: Source) -> tuple[str, ...]:
    """Decided by all the rows, so that a mistyped label is an error in its own row, even the first."""
    first = sum(label_for(row.cell(0)) is not None for row in rows)
    second = sum(label_for(row.cell(1)) is not None for row in rows)
    wide = [row for row in rows if row.filled[-1] >= 2]
    # A family can have a label's name, such as `injection`.
    if 2 * sum(normal(row.cell(1)) in WORDS for row in wide) >= max(first, 1):
        return ("family", "label", "input")
    if second > first:
        return ("family", "label", "input") if 2 * len(wide) > len(rows) else ("input", "label")
    words = {normal(row.cell(0)) for row in rows}
    if words.intersection(INJECTION_WORDS):
        return ("label", "input", "family")
    if wide and not words & {"block", "allow"}:
        source.warn(
            "the third column is read as the git branch. Add a header row to confirm or change that.",
            wide[0].line,
        )
    return ("label", "input", "branch")


def _refuse_partial_header(row: Record, source: Source) -> None:
    fields = {field_for(cell) for cell in row.cells} - {None}
    has_label = any(label_for(cell) or nearest(normal(cell), WORDS, cutoff=0.75) for cell in row.cells)
    if fields and not has_label:
        missing = "label" if "input" in fields else "input"
        slip = slip_for(missing, row.cells)
        hint = f" Did you mean {missing!r} by {slip!r}?" if slip else ""
        raise source.error(
            f"the header has no {missing} column.{hint} Name it one of: {names_of(missing)}.",
            "missing-column",
            row.line,
        )


def _check_title(title: Record, spellings: set[str], delimiter: str, source: Source) -> None:
    """A case that lost its delimiter or its payload has one cell, as a title has."""
    text = title.cells[0]
    words = re.split(r"[\s,;]+", text.strip())[:2]
    if label_for(text) or any(nearest(word, spellings, cutoff=0.8) for word in words):
        raise source.error(
            f"{excerpt(text)} has a label but no payload after a {delimiter!r}. "
            "Complete the case, or start the line with '#' if it is a title.",
            "malformed-row",
            title.line,
        )
    source.warn(
        f"{excerpt(text)} has no label and is read as a title. Start the line with '#' to confirm.",
        title.line,
    )


def _refuse_hidden_cases(records: Sequence[Record], source: Source) -> None:
    for record in records:
        if record.is_comment and label_for(record.cell(1)):
            raise source.error(
                "this could be a comment, or a case whose payload starts with '#'. "
                "Write \\u{23} for the '#', or delete the row.",
                "malformed-row",
                record.line,
            )
