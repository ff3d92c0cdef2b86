"""Finds rules that act on a case, though none of them is missed alone."""

from collections.abc import Sequence
from dataclasses import dataclass

from rulerent.core.case import Case
from rulerent.core.outcome import Scored
from rulerent.core.rule import Direction, Rule
from rulerent.experiments.control import Control
from rulerent.experiments.grouping import Grouping
from rulerent.experiments.suspects import Suspects
from rulerent.experiments.trials import Trials


@dataclass(frozen=True)
class Overlap:
    """Rules that stand in for each other on a case."""

    case: Case
    rules: tuple[Rule, ...]
    cut: tuple[Rule, ...]
    """Removing these together changes the decision, and removing fewer does not.

    Empty when the case is flagged with every rule gone: their partner is then code that is no rule.
    """


class Redundancy:
    def __init__(
        self, trials: Trials, control: Control, suspects: Suspects, grouping: Grouping, rules: Sequence[Rule]
    ) -> None:
        self._trials, self._control, self._suspects, self._grouping, self._rules = (
            trials,
            control,
            suspects,
            grouping,
            rules,
        )

    def overlaps(self) -> list[Overlap]:
        found = self._trials.each("looking for overlaps", self._of_case, list(self._control.outcomes))
        return [overlap for overlaps in found for overlap in overlaps]

    def _of_case(self, case: Case) -> list[Overlap]:
        flagged = self._control.outcomes[case].decision.flags
        needed = {
            rule
            for rule in self._rules
            if (known := self._trials.known(case, rule)) and self._control.moved(case, known)
        }
        pushing = [rule for rule in self._rules if rule not in needed and self._may_cause(rule, flagged)]
        hinted = set(self._suspects.likely(case))
        likely = [rule for rule in pushing if rule in hinted]

        pools = [
            likely,
            *self._grouping.groups(case, pushing),
            *([pushing] if flagged and not needed else []),
        ]
        found: list[Overlap] = []
        for pool in pools:
            while True:
                placed = {rule for overlap in found for rule in overlap.rules}
                pool = sorted(
                    (rule for rule in pool if rule not in placed), key=lambda rule: rule not in hinted
                )
                if len(pool) < 2 or not self._changes(case, pool):
                    break
                cut = self._smallest_cut(case, [], pool, check=False)
                # Under a score threshold, a rule outside one cut can take the place of a rule in it.
                spares = [
                    rule
                    for rule in likely
                    if len(cut) > 1
                    and rule not in cut
                    and rule not in placed
                    and self._stands_in(case, cut, rule)
                ]
                found.append(Overlap(case, (*cut, *spares), tuple(cut)))
        if (
            flagged
            and likely
            and not needed
            and not found
            and isinstance(self._trials.without(case, pushing), Scored)
        ):
            found.append(Overlap(case, tuple(likely), ()))
        return [overlap for overlap in found if len(overlap.cut) != 1]

    def _may_cause(self, rule: Rule, flagged: bool) -> bool:
        direction = self._grouping.direction(rule)
        return direction is not Direction.ALLOW if flagged else not direction.flags

    def _changes(self, case: Case, removed: list[Rule]) -> bool:
        outcome = self._trials.without(case, removed)
        return isinstance(outcome, Scored) and self._control.moved(case, outcome)

    def _stands_in(self, case: Case, cut: list[Rule], rule: Rule) -> bool:
        return self._changes(case, [*cut[1:], rule])

    def _smallest_cut(self, case: Case, gone: list[Rule], pool: list[Rule], check: bool) -> list[Rule]:
        """A minimal part of `pool` whose removal, with `gone`, changes the decision (QuickXplain)."""
        if check and self._changes(case, gone):
            return []
        if len(pool) == 1:
            return pool
        first, second = pool[: len(pool) // 2], pool[len(pool) // 2 :]
        from_second = self._smallest_cut(case, gone + first, second, check=True)
        return self._smallest_cut(case, gone + from_second, first, check=bool(from_second)) + from_second
