"""Precision and recall."""

from collections import Counter
from collections.abc import Iterable, Sequence

from rulerent.core.case import Case
from rulerent.core.outcome import Decision
from rulerent.core.record import Move, Score


def score(decisions: Iterable[tuple[Case, Decision]]) -> Score:
    wanted = caught = flagged = false_alarms = 0
    kinds = Counter([(case.label, decision) for case, decision in decisions])
    for (label, decision), number in kinds.items():
        wanted += number * label.wants_flag
        caught += number * (label.wants_flag and label.accepts(decision))
        flagged += number * decision.flags
        false_alarms += number * (decision.flags and not label.wants_flag)
    return Score(kinds.total(), wanted, caught, flagged, false_alarms)


def moved_score(usual: Score, moves: Sequence[Move]) -> Score:
    """The score once these cases have moved. The others are not counted again."""
    before = score((move.case, move.before) for move in moves)
    after = score((move.case, move.after) for move in moves)
    counts = zip(*(vars(one).values() for one in (usual, before, after)), strict=True)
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
