"""Finds rules that act on a case, though none of them is missed alone."""

from collections.abc import Sequence

from rulerent.core.case import Case
from rulerent.core.outcome import Decision, Outcome, Scored
from rulerent.core.rule import Direction, Rule
from rulerent.experiments.control import Control
from rulerent.experiments.grouping import Grouping
from rulerent.experiments.observations import Overlap
from rulerent.experiments.suspects import Suspects
from rulerent.experiments.trials import Trials

_CASES_AHEAD = 2


def is_unknown(outcome: Outcome) -> bool:
    """Nothing failed, but the decision is no longer known. So the rules that are gone did decide it."""
    return not isinstance(outcome, Scored) and outcome.reason == "indeterminate"


class Redundancy:
    def __init__(
        self, trials: Trials, control: Control, suspects: Suspects, grouping: Grouping, rules: Sequence[Rule]
    ) -> None:
        self._trials, self._control, self._suspects = trials, control, suspects
        self._grouping, self._rules = grouping, rules
        self._causes = {
            flagged: [rule for rule in rules if self._may_cause(rule, flagged)] for flagged in (True, False)
        }
        self._broad: set[Rule] = set()
        """Partners that no pattern hinted at. One that stands behind a rule often stands behind many."""

    def overlaps(self) -> list[Overlap]:
        cases = list(self._control.outcomes)
        unexplained = [
            case for case in cases if self._control.outcomes[case].decision.flags and not self._needed(case)
        ]
        ahead = unexplained[:_CASES_AHEAD]
        found = dict(zip(ahead, self._trials.each("first overlaps", self._of_case, ahead), strict=True))
        for case in ahead:
            cuts = {rule for overlap in found[case] for rule in overlap.cut}
            self._broad |= cuts.difference(self._suspects.likely(case))
        rest = [case for case in cases if case not in found]
        found |= zip(rest, self._trials.each("looking for overlaps", self._of_case, rest), strict=True)
        return [overlap for case in cases for overlap in found[case]]

    def _needed(self, case: Case) -> set[Rule]:
        known = self._trials.known
        return {one for one in self._rules if (seen := known(case, one)) and self._matters(case, seen)}

    def _of_case(self, case: Case) -> list[Overlap]:
        flagged = self._control.outcomes[case].decision.flags
        needed = self._needed(case)
        pushing = [rule for rule in self._causes[flagged] if rule not in needed]
        hinted = set(self._suspects.likely(case))
        likely = [rule for rule in pushing if rule in hinted]

        found = self._in_pool(case, likely, likely, [])
        if flagged and not needed and not found:
            widened = [rule for rule in pushing if rule in hinted or rule in self._broad]
            found = self._in_pool(case, widened, likely, [])
        for pool in self._grouping.groups(case, pushing) if not found else ():
            found += self._in_pool(case, pool, likely, found)
        if flagged and not needed and not found:
            found = self._in_pool(case, pushing, likely, [])
        if self._control.outcomes[case].decision is not Decision.NOTHING and not needed and not found:
            found = self._with_other_code(case, pushing, likely)
        return [overlap for overlap in found if len(overlap.cut) != 1]

    def _in_pool(
        self, case: Case, pool: list[Rule], likely: list[Rule], earlier: list[Overlap]
    ) -> list[Overlap]:
        found: list[Overlap] = []
        while True:
            placed = {rule for overlap in (*earlier, *found) for rule in overlap.rules}
            pool = sorted((rule for rule in pool if rule not in placed), key=lambda rule: rule not in likely)
            if len(pool) < 2 or not self._changes(case, pool):
                return found
            cut = self._smallest_cut(case, [], pool, check=False)
            # Under a score threshold, a rule outside one cut can take the place of a rule in it.
            others = [rule for rule in likely if len(cut) > 1 and rule not in cut and rule not in placed]
            spares = [rule for rule in others if self._stands_in(case, cut, rule)]
            found.append(Overlap(case, (*cut, *spares), tuple(cut)))

    def _with_other_code(self, case: Case, pushing: list[Rule], likely: list[Rule]) -> list[Overlap]:
        def fires(rule: Rule) -> bool:
            known = self._trials.known(case, rule)
            return self._suspects.is_seen_to_fire(case, rule) or bool(
                known and self._control.differs(case, known)
            )

        firing = tuple(filter(fires, likely))
        if firing and isinstance(self._trials.without(case, pushing), Scored):
            return [Overlap(case, firing, ())]
        return []

    def _may_cause(self, rule: Rule, flagged: bool) -> bool:
        direction = self._grouping.direction(rule)
        return direction is not Direction.ALLOW if flagged else not direction.flags

    def _changes(self, case: Case, removed: list[Rule]) -> bool:
        outcome = self._trials.without(case, removed)
        return is_unknown(outcome) or self._matters(case, outcome)

    def _matters(self, case: Case, outcome: Outcome) -> bool:
        """A rule that asks stands in for one that denies, unless the label tells the two apart."""
        if not isinstance(outcome, Scored):
            return False
        before, after = self._control.outcomes[case].decision, outcome.decision
        if before.flags and after.flags:
            return case.accepts(before) != case.accepts(after)
        return before is not after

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
