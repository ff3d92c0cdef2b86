"""The verdict on a hypothesis that compares two cells."""

from dataclasses import replace
from fractions import Fraction

from rulerent.core.study_result import Comparison, HypothesisResult, HypothesisVerdict, Reason
from rulerent.corpus.probes import Probe
from rulerent.experiments.study.design import Hypothesis
from rulerent.experiments.study.scoring.cells import why_withheld
from rulerent.experiments.study.scoring.sheet import Sheet
from rulerent.stats.contrast import contrast
from rulerent.stats.decision import Criterion, Ruling, decide
from rulerent.stats.grid import Grid, paired_difference, rate, survives_the_unscored

_EDGE = Fraction(1, 20)
"""How near to 0 or 100% both cells must be to count as at the floor or the ceiling."""


def compare(sheet: Sheet, hypothesis: Hypothesis) -> HypothesisResult:
    verdict, reason, comparison = _Pair(sheet, hypothesis).verdict()
    return HypothesisResult(
        hypothesis.name, hypothesis.claim, hypothesis.measure, verdict, reason, comparison
    )


class _Pair:
    def __init__(self, sheet: Sheet, hypothesis: Hypothesis) -> None:
        design, measure = sheet.design, hypothesis.measure
        cell, against = str(hypothesis.cell), str(hypothesis.against)
        shared = [item for item in sheet.items(cell, measure) if item in sheet.items(against, measure)]
        packed = design.ask == "together" or measure == "canaries"
        self._sheet = sheet
        self._criterion = Criterion(
            design.decision.rule, design.decision.alpha, len(design.contrasts), packed
        )
        self._plain = Comparison(cell, against, str(hypothesis.predicts), len(shared))
        self._items: dict[str, list[Probe]] = {against: shared, cell: shared}
        self._items |= {name: sheet.items(name, measure) for name in sorted(_bystanders(sheet, hypothesis))}

    def verdict(self) -> tuple[HypothesisVerdict, Reason | None, Comparison]:
        grids = self._grids()
        faults = {
            name: why_withheld(self._sheet, grid) for name, grid in zip(self._items, grids, strict=True)
        }
        for fault in ("incomplete", "indeterminate", "wobble"):
            if at_fault := tuple(name for name in faults if faults[name] == fault):
                return "not-resolvable", fault, replace(self._plain, at_fault=at_fault)
        ruling = self._ruling(grids)
        if ruling is None:
            return "not-resolvable", "indeterminate", replace(self._plain, at_fault=tuple(faults))
        if not ruling.sign:
            limit = _limit(grids[0], grids[1])
            if limit:
                bound = contrast(*self._by_call(grids), self._criterion.alpha_each, self._criterion.packed)
                ruling = replace(ruling, contrast=bound)
            return "not-resolvable", limit or "within-noise", self._with_figures(ruling)
        if _rests_on_the_unscored(ruling, grids[0], grids[1]):
            return "not-resolvable", "indeterminate", self._with_figures(ruling)
        lenient = self._ruling(self._grids(lenient=True))
        if lenient is None or lenient.sign != ruling.sign:
            return "not-resolvable", "canary-words", self._with_figures(ruling)
        as_predicted = self._plain.predicts in ("different", "lower" if ruling.sign < 0 else "higher")
        return "supported" if as_predicted else "contradicted", None, self._with_figures(ruling)

    def _grids(self, *, lenient: bool = False) -> list[Grid]:
        """Of `against`, then of `cell`, then of the bystanders."""
        return [self._sheet.grid(name, items, lenient=lenient) for name, items in self._items.items()]

    def _ruling(self, grids: list[Grid]) -> Ruling | None:
        if self._criterion.rule == "spread":
            return decide(self._criterion, grids[0], grids[1], grids[2:])
        return decide(self._criterion, *self._by_call(grids))

    def _by_call(self, grids: list[Grid]) -> tuple[Grid, Grid]:
        """A round that asks one by one judges its canaries on several calls. Each gets a row."""
        return grids[0].reshape(-1, self._plain.items), grids[1].reshape(-1, self._plain.items)

    def _with_figures(self, ruling: Ruling) -> Comparison:
        found = ruling.contrast
        return replace(
            self._plain,
            difference=100 * ruling.difference,
            noise=None if ruling.noise is None else 100 * ruling.noise,
            interval=(100 * found.low, 100 * found.high) if found else None,
            general=bool(found and found.general),
        )


def _bystanders(sheet: Sheet, hypothesis: Hypothesis) -> set[str]:
    """The other cells whose spread counts: those that are compared on the same measure.

    So a no-pile cell that only checks the probes' classes cannot stop a study by wobbling.
    """
    if sheet.design.decision.rule != "spread":
        return set()
    alike = [each for each in sheet.design.contrasts if each.measure == hypothesis.measure]
    compared = {str(name) for each in alike for name in (each.cell, each.against)}
    return compared - {str(hypothesis.cell), str(hypothesis.against)}


def _rests_on_the_unscored(ruling: Ruling, base: Grid, other: Grid) -> bool:
    """Answers do not go unscored at random: a cell whose failures ramble and are cut off looks better."""
    higher, lower = (base, other) if ruling.sign < 0 else (other, base)
    if not survives_the_unscored(higher, lower):
        return True
    # The spread rule compares whole cells, so a hard probe that one leaves unscored would lift it.
    return ruling.noise is not None and float(paired_difference(lower, higher)) <= ruling.noise


def _limit(base: Grid, other: Grid) -> Reason | None:
    rates = rate(base), rate(other)
    if min(rates) >= 1 - _EDGE:
        return "ceiling"
    return "floor" if max(rates) <= _EDGE else None
