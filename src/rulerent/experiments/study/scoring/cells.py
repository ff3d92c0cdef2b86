"""Adherence in each cell."""

from typing import Literal

from rulerent.core.study_result import Adherence, CellResult
from rulerent.experiments.study.design import Cell
from rulerent.experiments.study.scoring.sheet import Sheet
from rulerent.stats.grid import Grid, is_usable, round_rates
from rulerent.stats.spread import spread, wobbles

_MEASURES = ("pile-specific", "all", "canaries")


def cell_result(sheet: Sheet, cell: Cell) -> CellResult:
    replies = [raw.reply for call, raw in sheet.replies if call.cell == cell.name]
    return CellResult(
        name=cell.name,
        model=model_name(sheet, cell.model),
        instructions=len(sheet.design.entries(cell)),
        adherence={measure: _adherence(sheet, cell.name, measure) for measure in _MEASURES},
        lengths=tuple(len(reply.text) for reply in replies),
        cut_off=sum(reply.cut_off for reply in replies),
    )


def model_name(sheet: Sheet, key: str) -> str:
    return sheet.design.model[key].model or key


def why_withheld(sheet: Sheet, grid: Grid) -> Literal["incomplete", "indeterminate", "wobble"] | None:
    """Why these marks may give neither a mean nor a verdict."""
    by_spread = sheet.design.decision.rule == "spread"
    if not sheet.complete:
        return "incomplete"
    if not is_usable(grid):
        return "indeterminate"
    if by_spread and wobbles(grid):
        return "wobble"
    return "indeterminate" if by_spread and spread(grid) is None else None


def _adherence(sheet: Sheet, cell: str, measure: str) -> Adherence | None:
    items = sheet.items(cell, measure)
    if not items:
        return None
    grid, tally = sheet.grid(cell, items), sheet.tally(cell, items)
    withheld = why_withheld(sheet, grid)
    # The full set holds the headline, so its mean would stand in for the one that is withheld.
    if (
        measure == "all"
        and why_withheld(sheet, sheet.grid(cell, sheet.items(cell, "pile-specific"))) == "wobble"
    ):
        withheld = withheld or "wobble"
    found = spread(grid)
    return Adherence(
        rounds=tuple(None if rate is None else float(100 * rate) for rate in round_rates(grid)),
        answers=tally.scored + tally.unscored,
        indeterminate=tally.unscored,
        withheld=withheld,
        passed=None if withheld else tally.passed,
        spread=None if found is None else float(100 * found),
    )
