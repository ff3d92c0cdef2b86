"""Which rules a difference can affect: those that changed, and those that meet them or a changed case."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace

from rulerent.core.case import Case, strings_in
from rulerent.core.errors import MeasurementError
from rulerent.core.rule import Direction, Rule
from rulerent.experiments.assignment import Assignment
from rulerent.experiments.control import Control
from rulerent.experiments.observations import Observations
from rulerent.experiments.since.comparison import Difference, Unbounded
from rulerent.experiments.suspects import Suspects
from rulerent.project.rules import PolicyRules

Matches = dict[Case, list[Rule]]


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
    by_removed = _matches(difference.earlier or now.policy, difference.removed_rules, now.cases, now)
    if now.policy.config.kind != "patterns":
        _require_telling_patterns(now.policy, difference, by_removed)
    by_added = _matches(now.policy, difference.added_rules, now.cases, now)
    touched = {*by_removed, *by_added, *difference.added_cases}
    gone = [replace(case, id=f"{case.id} (removed)") for case in difference.removed_cases]
    cases = [*(case for case in now.cases if case in touched), *gone]
    rules = set(difference.added_rules).union(*_matches(now.policy, now.policy.rules, cases, now).values())
    if cases:
        rules |= _at_work(replace(now, cases=cases, exploring=True), observe)
    return Reach(touched, rules, set(difference.added_rules))


def _at_work(few: Assignment, observe: Callable[[Assignment], Observations]) -> set[Rule]:
    try:
        seen = observe(few)
    except MeasurementError as error:
        if error.slug == "never-called":
            return set()
        raise Unbounded("the cases that are touched cannot be measured by themselves") from None
    return {*(rule for _, rule in _acts(seen)), *seen.failures, *seen.blind_spots}


def _require_telling_patterns(policy: PolicyRules, difference: Difference, by_removed: Matches) -> None:
    """In a program, a match is only a guess at what a rule does."""
    changed = [*difference.added_rules, *difference.removed_rules]
    for rule in changed:
        if not rule.patterns or rule.direction is Direction.REWRITE:
            raise Unbounded(f"the text of {rule.id} does not show which cases it acts on")
    for rule in (*policy.rules, *policy.excluded) if changed else ():
        if rule.direction is Direction.REWRITE:
            raise Unbounded(f"{rule.id} rewrites the input, so a changed rule may act on any case")
    # No trial can show what a rule did that is gone, so its patterns must.
    matched = {rule for rules in by_removed.values() for rule in rules}
    if unread := [rule for rule in difference.removed_rules if rule not in matched]:
        raise Unbounded(f"it is not known which cases the earlier {unread[0].id} acted on")


def _matches(policy: PolicyRules, rules: Sequence[Rule], cases: Sequence[Case], now: Assignment) -> Matches:
    if policy.config.kind == "patterns":
        from rulerent.experiments.matrix.near import near_rules

        return near_rules(policy, set(rules), cases, now.placeholders)
    suspects = Suspects(rules, Control(cases), now.placeholders, traced=False)

    def near(case: Case) -> list[Rule]:
        """Also inside a word, where screening would not suspect a rule: nothing here makes up for a miss."""
        text = "\n".join(strings_in(now.placeholders.fill(case.input))).casefold()
        inside = (rule for rule in rules if any(one and one.casefold() in text for one in rule.patterns))
        return list(dict.fromkeys([*suspects.matching(case), *inside]))

    return {case: found for case in (cases if rules else ()) if (found := near(case))}


def _acts(seen: Observations) -> Iterator[tuple[Case, Rule]]:
    yield from ((move.case, rule) for rule, moves in seen.moves.items() for move in moves)
    yield from ((overlap.case, rule) for overlap in seen.overlaps for rule in overlap.rules)
