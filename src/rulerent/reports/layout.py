"""Lines and columns of text. A row is never wrapped, so that it can be found with grep."""

import json
from collections.abc import Iterator, Sequence

from rich.text import Text

from rulerent.core.case import Case, plain_text
from rulerent.core.counting import count as count
from rulerent.core.printing import printable as printable
from rulerent.stats.scores import rounded

Cell = str | Text
_WIDEST_PADDING = 48


def shortened(text: str, width: int) -> str:
    text = printable(text)
    return text if len(text) <= width else f"{text[: width - 3]}..."


def gist(text: str, width: int) -> str:
    """The start of a text, on one line."""
    return shortened(" ".join(text.split()), width)


def percent(value: float | None) -> str:
    return "n/a" if value is None else f"{rounded(value, 1)}%"


def points(value: float | None) -> str:
    return f"{rounded(value, 1):+}" if value else ""


def case_cells(case: Case) -> list[Cell]:
    given = case.input if isinstance(case.input, str) else plain_text(case.input)
    if given is None and not isinstance(case.input, str):
        fields = case.input.get("tool_input")
        is_call = isinstance(fields, dict) and "tool_name" in case.input
        given = (
            f"{case.input['tool_name']} {json.dumps(fields, ensure_ascii=False)}"
            if is_call
            else json.dumps(case.input, ensure_ascii=False)
        )
    return [case.id, Text(printable(f"{case.file}:{case.line}"), "dim"), shortened(given or "", 80)]


def table(
    rows: Sequence[Sequence[Cell]], heads: Sequence[str] = (), right: Sequence[int] = ()
) -> Iterator[Text]:
    """`right` are the columns that hold numbers."""
    cells = [[cell if isinstance(cell, Text) else Text(printable(cell)) for cell in row] for row in rows]
    cells = [[Text(head, "bold") for head in heads], *cells] if heads else cells
    widths = [_width(sorted(cell.cell_len for cell in column)) for column in zip(*cells, strict=True)]
    for row in cells:
        line = Text()
        for index, (cell, width) in enumerate(zip(row, widths, strict=True)):
            padding = " " * (width - cell.cell_len)
            line += Text.assemble("  ", *((padding, cell) if index in right else (cell, padding)))
        line.rstrip()
        yield line


def _width(rising: Sequence[int]) -> int:
    """A long cell sticks out, unless most are long."""
    middle = rising[(len(rising) - 1) // 2]
    return min(rising[-1], 2 * middle if middle > _WIDEST_PADDING else _WIDEST_PADDING)
