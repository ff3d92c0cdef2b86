"""Which rules a difference can affect: those that changed, and those that meet them or a changed case."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace

from rulerent.core.case import Case
from rulerent.core.errors import MeasurementError
from rulerent.core.rule import Direction, Rule
from rulerent.experiments.assignment import Assignment
from rulerent.experiments.control import Control
from rulerent.experiments.observations import Observations
from rulerent.experiments.since.comparison import Difference, Unbounded
from rulerent.experiments.suspects import Suspects


@dataclass(frozen=True)
class Reach:
    cases: Collection[Case]
    """Those that changed, and those that a changed rule seems to match."""
    rules: Collection[Rule]
    changed: Collection[Rule]

    def check(self, seen: Observations) -> None:
        """Against the sweep itself, since a match is only a guess."""
        for case, rule in _acts(seen):
            if rule in self.changed and case not in self.cases:
                raise Unbounded(f"{rule.id} acts on case {case.id}, which it does not seem to match")


def reach_of(now: Assignment, difference: Difference, observe: Callable[[Assignment], Observations]) -> Reach:
    changed = [*difference.added_rules, *difference.removed_rules]
    for rule in changed:
        if not rule.patterns or rule.direction is Direction.REWRITE:
            raise Unbounded(f"the text of {rule.id} does not show which cases it acts on")
    rewrites = (
        rule for rule in (*now.policy.rules, *now.policy.excluded) if rule.direction is Direction.REWRITE
    )
    if changed and (rewrite := next(rewrites, None)):
        raise Unbounded(f"{rewrite.id} rewrites the input, so a changed rule may act on any case")
    matches = _matches(changed, now.cases, now)
    matched = {rule for rules in matches.values() for rule in rules}
    # No trial can show what a rule did that is gone, so its patterns must.
    if unread := [rule for rule in difference.removed_rules if rule not in matched]:
        raise Unbounded(f"it is not known which cases the earlier {unread[0].id} acted on")

    touched = {*matches, *difference.added_cases}
    gone = [replace(case, id=f"{case.id} (removed)") for case in difference.removed_cases]
    cases = [*(case for case in now.cases if case in touched), *gone]
    rules = set(difference.added_rules).union(*_matches(now.policy.rules, cases, now).values())
    if cases:
        try:
            seen = observe(replace(now, cases=cases))
        except MeasurementError:
            raise Unbounded("the cases that are touched cannot be measured by themselves") from None
        rules |= {*(rule for _, rule in _acts(seen)), *seen.failures, *seen.blind_spots}
    return Reach(touched, rules, set(difference.added_rules))


def _matches(rules: Sequence[Rule], cases: Sequence[Case], now: Assignment) -> dict[Case, list[Rule]]:
    suspects = Suspects(rules, Control(cases), now.placeholders, traced=False)
    return {case: found for case in (cases if rules else ()) if (found := suspects.matching(case))}


def _acts(seen: Observations) -> Iterator[tuple[Case, Rule]]:
    yield from ((move.case, rule) for rule, moves in seen.moves.items() for move in moves)
    yield from ((overlap.case, rule) for overlap in seen.overlaps for rule in overlap.rules)
