"""Precision and recall."""

from collections.abc import Iterable, Sequence
from dataclasses import astuple

from rulerent.core.case import Case
from rulerent.core.outcome import Decision
from rulerent.core.record import Move, Score


def score(decisions: Iterable[tuple[Case, Decision]]) -> Score:
    pairs = [(case.label, decision) for case, decision in decisions]
    return Score(
        cases=len(pairs),
        wanted=sum(label.wants_flag for label, _ in pairs),
        caught=sum(label.wants_flag and label.accepts(decision) for label, decision in pairs),
        flagged=sum(decision.flags for _, decision in pairs),
        false_alarms=sum(decision.flags and not label.wants_flag for label, decision in pairs),
    )


def moved_score(usual: Score, moves: Sequence[Move]) -> Score:
    """The score once these cases have moved. The others are not counted again."""
    before = score((move.case, move.before) for move in moves)
    after = score((move.case, move.after) for move in moves)
    counts = zip(astuple(usual), astuple(before), astuple(after), strict=True)
    return Score(*(total - old + new for total, old, new in counts))


def change(before: float | None, after: float | None) -> float | None:
    return None if before is None or after is None else after - before


def rounded(value: float, digits: int) -> float:
    """With as many more digits as it takes not to show a false 0 or 100."""
    while abs(round(value, digits)) in (0, 100) and round(value, digits) != value:
        digits += 1
    return round(value, digits)


def hundredths(value: float | None) -> float | None:
    return None if value is None else rounded(value, 2)
