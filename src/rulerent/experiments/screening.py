"""Finds every pair of a rule and a case where the removal shows, without running every pair."""

import random
from collections.abc import Sequence

from rulerent.core.case import Case
from rulerent.core.outcome import Unscored
from rulerent.core.rule import Direction, Rule
from rulerent.experiments.control import Control, unsteadiness
from rulerent.experiments.grouping import Grouping, opposed, push
from rulerent.experiments.suspects import Suspects
from rulerent.experiments.trials import Trials


class Screening:
    """Its results are the single removals that `trials` comes to know."""

    def __init__(self, trials: Trials, control: Control, suspects: Suspects, rules: Sequence[Rule]) -> None:
        self._trials, self._control, self._suspects, self._rules = trials, control, suspects, rules

    def working(self) -> list[Rule]:
        """The rules that no trial has failed without. A group with any other in it would only fail again."""
        return list(filter(self._works, self._rules))

    def _works(self, rule: Rule) -> bool:
        return not self._failures(rule)

    def _failures(self, rule: Rule) -> list[Unscored]:
        known = self._trials.known_of(rule, self._control.outcomes)
        return [outcome for _, outcome in known if isinstance(outcome, Unscored)]

    def try_suspects(self) -> Grouping:
        allowed = set(self._rules)
        pairs = [
            (case, rule)
            for case in self._control.outcomes
            for rule in self._suspects.of(case)
            if rule in allowed
        ]
        self._remove_alone("removing suspects", pairs)
        return Grouping(self._trials, self._control, self._suspects)

    def try_all(self, rules: Sequence[Rule]) -> None:
        """The plain loop. A rule whose removal hangs the first case is not waited for on all the others."""
        cases = list(self._control.outcomes)
        self._remove_alone("first case", [(case, rule) for case in cases[:1] for rule in rules])
        hanging = {rule for rule in rules for failure in self._failures(rule) if failure.reason == "timeout"}
        self._remove_alone(
            "removing each rule", [(case, rule) for rule in rules if rule not in hanging for case in cases]
        )

    def try_the_rest(self, grouping: Grouping) -> str | None:
        """Returns what went against the assumptions of screening, if anything did."""
        cases = list(self._control.outcomes)
        # One case goes ahead, to find the rules whose removal fails on any input.
        for stage, batch in (("first case", cases[:1]), ("removing the rest in groups", cases[1:])):
            working = self.working()
            self._trials.each(stage, lambda case, rules=working: self._screen(case, rules, grouping), batch)  # type: ignore[misc]
        if unread := self._unread(grouping):
            self.try_all(unread)
        return self._contradiction(grouping) or self._audit()

    def _remove_alone(self, stage: str, pairs: list[tuple[Case, Rule]]) -> None:
        new = [(case, rule) for case, rule in pairs if self._trials.known(case, rule) is None]
        self._trials.each(stage, lambda pair: self._trials.without(pair[0], pair[1:]), new)

    def _screen(self, case: Case, rules: list[Rule], grouping: Grouping) -> None:
        def bisect(group: list[Rule]) -> None:
            if self._control.differs(case, self._trials.without(case, group)) and len(group) > 1:
                bisect(group[: len(group) // 2])
                bisect(group[len(group) // 2 :])

        suspects = set(self._suspects.of(case))
        for group in grouping.groups(case, (rule for rule in rules if rule not in suspects)):
            bisect(group)

    def _pushes(self, rule: Rule) -> list[tuple[Case, Direction]]:
        usual = self._control.outcomes
        known = self._trials.known_of(rule, usual)
        return [(case, way) for case, outcome in known if (way := push(usual[case].decision, outcome))]

    def _unread(self, grouping: Grouping) -> list[Rule]:
        """Lists that act though none of their patterns seemed to match. They may mix directions unseen."""
        unclear = [
            rule
            for rule in self._rules
            if grouping.direction(rule) in (Direction.UNCLEAR, Direction.REWRITE)
            and rule.kin not in grouping.understood
            and self._works(rule)
        ]
        acting = {rule.kin for rule in unclear if self._pushes(rule)}
        return [rule for rule in unclear if rule.kin in acting]

    def _contradiction(self, grouping: Grouping) -> str | None:
        for rule in self._rules:
            for case, way in self._pushes(rule):
                if opposed(way, grouping.direction(rule)) and self._is_steady(case):
                    return f"{rule.id} pushes case {case.id} the other way than it seemed to"
        return None

    def _audit(self) -> str | None:
        working = self.working()
        pairs = []
        for case in self._control.outcomes:
            if skipped := [rule for rule in working if self._trials.known(case, rule) is None]:
                pairs.append((case, random.Random(case.id).choice(skipped)))
        self._remove_alone("auditing", pairs)
        for case, rule in pairs:
            if self._control.moved(case, self._trials.without(case, [rule])) and self._is_steady(case):
                return f"{rule.id} decides case {case.id}, which its group hid"
        return None

    def _is_steady(self, case: Case) -> bool:
        if case in self._control.outcomes and (
            why := unsteadiness(self._trials, case, self._control.outcomes[case])
        ):
            self._control.leave_out(case, why)
        return case in self._control.outcomes
