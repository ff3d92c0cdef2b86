"""Deals rules into the groups that share a packed call."""

import math
from collections.abc import Sequence
from random import Random

from rulerent.experiments.prose.ledger import Ledger

FEWEST_GROUPS = 3
"""With fewer, two rules would go together so often that little is left without their shared waves."""


def group_count(rules: int, pack: int, fewest: int = FEWEST_GROUPS) -> int:
    return max(math.ceil(rules / pack), min(rules, fewest))


def deal(ledgers: Sequence[Ledger], count: int, pack: int, stream: Random) -> list[list[Ledger]]:
    """Into `count` groups of about one size, or more where rules that share a probe must be kept apart."""
    size = min(math.ceil(len(ledgers) / count) + 1, pack)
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
    return sum(1 + _blame(ledger, other) + _blame(other, ledger) for other in group)


def _blame(ledger: Ledger, other: Ledger) -> float:
    """Large if this rule's pairs come out differently when the other is dropped too, as a partner's do."""
    shared = ledger.shared.get(other.rule)
    if shared is None:
        return 0
    wins, losses, ties = ledger.tally
    pairs, together = wins + losses + ties, shared.pairs
    excess = shared.wins - shared.losses - together * (wins - losses) / pairs
    variance = together * (pairs - together + 1) / pairs * (wins + losses + 1) / (pairs + 2)
    # The last term spreads a rule's waves over many companions, so that leaving out one costs little.
    return (excess**2 / variance) ** 3 + (5 * together / (pairs + 3)) ** 3
