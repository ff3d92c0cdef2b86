"""Evidence from paired trials that stays valid whenever the sampling stops."""

import math
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

BETS = (0.4, 0.6, 0.8)
_LARGEST_LOG = 700.0


class Tally(NamedTuple):
    """Pairs by their difference D: a win is +1, a loss -1 and a tie 0. A forecast holds fractions."""

    wins: float = 0
    losses: float = 0
    ties: float = 0

    @property
    def pairs(self) -> float:
        return self.wins + self.losses + self.ties

    @property
    def mean(self) -> float:
        return (self.wins - self.losses) / self.pairs

    @property
    def mirrored(self) -> "Tally":
        """The tally of -D."""
        return Tally(self.losses, self.wins, self.ties)

    def plus(self, wins: float = 0, losses: float = 0, ties: float = 0) -> "Tally":
        return Tally(self.wins + wins, self.losses + losses, self.ties + ties)

    def minus(self, other: "Tally") -> "Tally":
        return self.plus(-other.wins, -other.losses, -other.ties)


@lru_cache(maxsize=1 << 15)
def evidence(tally: Tally, mean: float) -> float:
    """Against a true mean of at most `mean`. If that holds, it ever reaches x with a chance of 1/x at most.

    It is the wealth of gamblers who each stake a fixed share on every pair, in a game that is fair at `mean`.
    """
    wealth = 0.0
    for bet in BETS:
        step = bet / (1 + mean)
        log = (
            tally.wins * math.log(1 - bet + 2 * step)
            + tally.ties * math.log(1 - bet + step)
            + tally.losses * math.log(1 - bet)
        )
        wealth += math.exp(min(log, _LARGEST_LOG))
    return wealth / len(BETS)


def against_margin(tally: Tally, margin: float) -> float:
    """Evidence that the true mean is nearer to zero than `margin`."""
    return min(evidence(tally, -margin), evidence(tally.mirrored, -margin))


def interval(tallies: Iterable[Tally], alpha: float) -> tuple[float, float]:
    """The means that some tally does not rule out. The chance that an end is ever wrong is within `alpha`."""
    ends = [(_lower_end(tally, alpha), -_lower_end(tally.mirrored, alpha)) for tally in tallies]
    return min(low for low, _ in ends), max(high for _, high in ends)


@lru_cache(maxsize=1 << 12)
def _lower_end(tally: Tally, alpha: float) -> float:
    """Evidence falls as the mean rises, so the means that are ruled out lie below one point."""
    low, high = -1.0, 1.0
    for _ in range(24):
        middle = (low + high) / 2
        low, high = (middle, high) if evidence(tally, middle) >= 1 / alpha else (low, middle)
    return low


def discovery_bar(values: Iterable[float], tests: int, alpha: float) -> float:
    """e-BH: of the values that reach this bar, a share of `alpha` at most is expected to be false.

    `tests` is the sum of the weights by which the values were multiplied.
    """
    ranked = enumerate(sorted(values, reverse=True), 1)
    found = max((rank for rank, value in ranked if value >= tests / (alpha * rank)), default=0)
    return tests / (alpha * found) if found else math.inf
