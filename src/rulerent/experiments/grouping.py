"""Which rules may be removed together. A detector and its exception would hide each other."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache

from rulerent.core.case import Case
from rulerent.core.outcome import Decision, Outcome, Scored
from rulerent.core.rule import Direction, Rule
from rulerent.experiments.control import Control
from rulerent.experiments.suspects import Suspects
from rulerent.experiments.trials import Trials
from rulerent.syntax.words import agreed


def push(before: Decision, outcome: Outcome | None) -> Direction | None:
    """The way in which a rule was seen to push, from what became of a case without it."""
    if not isinstance(outcome, Scored) or outcome.decision is before:
        return None
    return {Decision.DENY: Direction.FLAG, Decision.ASK: Direction.ASK}.get(before, Direction.ALLOW)


def opposed(one: Direction, other: Direction) -> bool:
    return Direction.ALLOW in (one, other) and (one.flags or other.flags)


def _in_lists_that_deny(rules: Sequence[Rule], seen: Mapping[str, set[Direction]]) -> set[Rule]:
    """Entries that are set apart by a field which is seen not to choose the action, such as a severity.

    That shows when two of its values have led to a denial, and none to anything else.
    """
    lists: dict[object, list[Rule]] = defaultdict(list)
    for rule in rules:
        if rule.shape == "entry":
            lists[rule.file, rule.scopes].append(rule)
    found: set[Rule] = set()
    for entries in lists.values():
        ways = [seen[kin] for kin in {rule.kin for rule in entries} if kin in seen]
        if len(ways) > 1 and all(way == {Direction.FLAG} for way in ways):
            found.update(rule for rule in entries if rule.direction is Direction.UNCLEAR)
    return found


class Grouping:
    """Built once each case's suspects have been removed alone: what they did outweighs how they read."""

    def __init__(self, trials: Trials, control: Control, suspects: Suspects) -> None:
        self._control, self._suspects = control, suspects
        seen: dict[str, set[Direction]] = defaultdict(set)
        for case, usual in control.outcomes.items():
            for rule in suspects.of(case):
                if way := push(usual.decision, trials.known(case, rule)):
                    seen[rule.kin].add(way)
        self.understood = set(seen)
        self._directions: dict[Rule, Direction] = {}
        self._mixed: set[str] = set()
        for rule in trials.rules.rules:
            ways = seen.get(rule.kin, set())
            if rule.direction is Direction.REWRITE or not ways:
                self._directions[rule] = rule.direction
            elif any(opposed(one, other) for one in ways for other in (*ways, rule.direction)):
                self._directions[rule] = Direction.UNCLEAR
                self._mixed.add(rule.kin)
            else:
                self._directions[rule] = agreed(ways)
        self._like_their_list = _in_lists_that_deny(trials.rules.rules, seen)
        self._key = cache(self._find_key)

    def direction(self, rule: Rule) -> Direction:
        return self._directions[rule]

    def groups(self, case: Case, rules: Iterable[Rule]) -> list[list[Rule]]:
        flagged = self._control.outcomes[case].decision.flags
        # Once one rule has rewritten the input, any other may act on what it made.
        rewritten = any(rule.direction is Direction.REWRITE for rule in self._suspects.of(case))
        groups: dict[object, list[Rule]] = defaultdict(list)
        for rule in rules:
            groups[self._key(rule, flagged, rewritten)].append(rule)
        return list(groups.values())

    def _find_key(self, rule: Rule, flagged: bool, rewritten: bool) -> object:
        """Rules with one key go together."""
        direction = self._directions[rule]
        if rule in self._like_their_list and not rewritten:
            direction = Direction.FLAG
        if direction is Direction.UNCLEAR and self._suspects.is_traced(rule):
            # Branches that were not entered: taking all of them out leaves the run as it was.
            return "idle"
        if rule.kin in self._mixed or (direction is Direction.REWRITE and rewritten):
            return rule
        if direction in (Direction.UNCLEAR, Direction.REWRITE):
            return rule.kin
        # In a first-match list, a rule that asks can stand between two that deny.
        return Direction.FLAG if direction.flags and not flagged else direction
