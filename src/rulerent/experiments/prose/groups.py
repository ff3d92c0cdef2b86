"""Deals rules into the groups that share a packed call."""

import math
from collections.abc import Sequence
from random import Random

from rulerent.experiments.prose.ledger import Ledger

FEWEST_GROUPS = 3
"""With fewer, two rules would go together so often that little is left without their shared waves."""


def group_count(rules: int, pack: int, fewest: int = FEWEST_GROUPS) -> int:
    return max(math.ceil(rules / pack), min(rules, fewest))


def deal(ledgers: Sequence[Ledger], count: int, stream: Random) -> list[list[Ledger]]:
    """Into `count` groups of even size, or more where rules that share a probe must be kept apart."""
    size = math.ceil(len(ledgers) / count)
    groups: list[list[Ledger]] = [[] for _ in range(count)]
    for ledger in stream.sample(ledgers, len(ledgers)):
        own = set(ledger.probes)
        fitting = [
            group for group in groups if len(group) < size and all(own.isdisjoint(o.probes) for o in group)
        ]
        if fitting:
            min(fitting, key=lambda group: _unease(ledger, group)).append(ledger)
        else:
            groups.append([ledger])
    return [group for group in groups if group]


def _unease(ledger: Ledger, group: Sequence[Ledger]) -> float:
    """Only earlier waves bear on it, so the evidence stays valid however the groups are chosen."""
    return sum(0.05 + _blame(ledger, other) + _blame(other, ledger) for other in group)


def _blame(ledger: Ledger, other: Ledger) -> float:
    """Near 1 if this rule has mattered only when the other was dropped too, as a redundant rule does."""
    shared = ledger.shared.get(other.rule)
    if shared is None:
        return 0
    return ((shared.wins + shared.losses) / (ledger.tally.wins + ledger.tally.losses + 1)) ** 3
