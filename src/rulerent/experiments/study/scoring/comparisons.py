"""The verdict on a hypothesis that compares two cells."""

from dataclasses import replace
from fractions import Fraction

from rulerent.core.study_result import Comparison, Finding, HypothesisResult, Reason
from rulerent.experiments.study.design import Hypothesis
from rulerent.experiments.study.scoring.cells import fault_of
from rulerent.experiments.study.scoring.sheet import Sheet
from rulerent.stats.contrast import contrast
from rulerent.stats.decision import Criterion, decide
from rulerent.stats.grid import Grid, rate

_EDGE = Fraction(1, 20)
"""How near to 0 or 100% both cells must be to count as at the floor or the ceiling."""


def compare(sheet: Sheet, hypothesis: Hypothesis) -> HypothesisResult:
    def result(verdict: Finding, reason: Reason | None, comparison: Comparison) -> HypothesisResult:
        return HypothesisResult(hypothesis.name, hypothesis.claim, measure, verdict, reason, comparison)

    measure, cell, against = hypothesis.measure, str(hypothesis.cell), str(hypothesis.against)
    items = [item for item in sheet.items(cell, measure) if item in sheet.items(against, measure)]
    comparison = Comparison(cell, against, str(hypothesis.predicts), len(items))
    grids = {name: sheet.grid(name, sheet.items(name, measure)) for name in _bystanders(sheet, hypothesis)}
    rest = list(grids.values())
    grids |= {name: sheet.grid(name, items) for name in (against, cell)}
    faults = {each.name: fault_of(sheet, grids[each.name]) for each in sheet.design.cell if each.name in grids}
    for fault in ("incomplete", "indeterminate", "wobble"):
        if at_fault := tuple(name for name in faults if faults[name] == fault):
            return result("not-resolvable", fault, replace(comparison, at_fault=at_fault))

    criterion = _criterion(sheet, measure)
    base, other = grids[against], grids[cell]
    # Each call is a row for the interval, and a round that asks one by one judges a canary on many calls.
    by_call = base.reshape(-1, len(items)), other.reshape(-1, len(items))
    call = decide(criterion, base, other, rest) if criterion.rule == "spread" else decide(criterion, *by_call)
    if call is None:
        return result("not-resolvable", "indeterminate", replace(comparison, at_fault=(against, cell)))
    limit = None if call.sign else _limit(base, other)
    bound = contrast(*by_call, criterion.alpha_each, criterion.packed) if limit else call.contrast
    comparison = replace(
        comparison,
        difference=100 * call.difference,
        noise=None if call.noise is None else 100 * call.noise,
        interval=(100 * bound.low, 100 * bound.high) if bound else None,
        general=bool(bound and bound.general),
    )
    if not call.sign:
        return result("not-resolvable", limit or "within-noise", comparison)
    as_predicted = hypothesis.predicts in ("different", "lower" if call.sign < 0 else "higher")
    return result("supported" if as_predicted else "contradicted", None, comparison)


def _criterion(sheet: Sheet, measure: str) -> Criterion:
    design = sheet.design
    packed = design.ask == "together" or measure == "canaries"
    return Criterion(design.decision.rule, design.decision.alpha, len(design.contrasts), packed)


def _bystanders(sheet: Sheet, hypothesis: Hypothesis) -> set[str]:
    """The other cells whose spread counts: those that are compared on the same measure.

    So a no-pile cell that only checks the probes' classes cannot stop a study by wobbling.
    """
    if sheet.design.decision.rule != "spread":
        return set()
    alike = [each for each in sheet.design.contrasts if each.measure == hypothesis.measure]
    compared = {str(name) for each in alike for name in (each.cell, each.against)}
    return compared - {str(hypothesis.cell), str(hypothesis.against)}


def _limit(base: Grid, other: Grid) -> Reason | None:
    rates = rate(base), rate(other)
    if min(rates) >= 1 - _EDGE:
        return "ceiling"
    return "floor" if max(rates) <= _EDGE else None
