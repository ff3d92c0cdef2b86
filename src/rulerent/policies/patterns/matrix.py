"""Which rules match which texts, and what a list decides by that."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from rulerent.core.outcome import Decision, Unscored
from rulerent.core.rule import Direction, Rule


@dataclass
class Matrix:
    """Texts go by their index. One that no rule may match has no row."""

    matching: dict[int, list[Rule]] = field(default_factory=lambda: defaultdict(list))
    unknown: dict[int, list[Rule]] = field(default_factory=lambda: defaultdict(list))
    failures: dict[Rule, Unscored] = field(default_factory=dict)
    """Why a rule's cells may be unknown."""
    refused: dict[Rule, str] = field(default_factory=dict)
    dead: set[Rule] = field(default_factory=set)
    """Those of the refused that have no other pattern to fire by."""
    unreadable: dict[int, Unscored] = field(default_factory=dict)
    """The texts that the dialect gives no meaning."""
    evaluated: int = 0
    """How often the dialect's engine was given a pattern and a text."""

    @property
    def rows(self) -> list[int]:
        """The texts that a rule may bear on."""
        return sorted({*self.matching, *self.unknown, *self.unreadable})

    def near(self, place: int, rules: Iterable[Rule]) -> list[Rule]:
        """The rules that match a text, or may. If it is unreadable, all of `rules` may."""
        if place in self.unreadable:
            return list(rules)
        return [*self.matching.get(place, ()), *self.unknown.get(place, ())]

    def decision(self, place: int, removed: Collection[Rule] = ()) -> Decision | Unscored:
        """Flagged if a rule matches and no exception does. An unknown cell may leave that open."""
        if place in self.unreadable:
            return self.unreadable[place]
        flags, excuses = sides(self.matching.get(place, ()), removed)
        may_flag, may_excuse = sides(self.unknown.get(place, ()), removed)
        if excuses or not (flags or may_flag):
            return Decision.NOTHING
        if flags and not may_excuse:
            return Decision.DENY
        culprit = (may_excuse if flags else may_flag)[0]
        why = self.failures[culprit]
        return Unscored(
            "indeterminate" if why.reason == "no-parse" else why.reason, f"{culprit.id}: {why.detail}"
        )


def sides(rules: Iterable[Rule], removed: Collection[Rule] = ()) -> tuple[list[Rule], list[Rule]]:
    """Those that flag, and the exceptions."""
    flags, excuses = list[Rule](), list[Rule]()
    for rule in rules:
        if rule not in removed:
            (excuses if rule.direction is Direction.ALLOW else flags).append(rule)
    return flags, excuses
