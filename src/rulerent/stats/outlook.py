"""What more pairs could still show."""

import math
from functools import lru_cache
from typing import NamedTuple

from rulerent.stats.evidence import Tally, against_margin, evidence

LUCK = 1.5
"""By how many standard errors the remaining pairs may favour an effect more than those so far.

The margin gets one: most rules that reach it late are too noisy for a verdict anyway.
"""


class Goals(NamedTuple):
    """The evidence that settles a question."""

    above: float
    """That the mean is above zero."""
    below: float
    within: float
    """That it is nearer to zero than `margin`."""
    margin: float


@lru_cache(maxsize=1 << 12)
def fewest_pairs(tally: Tally, goals: Goals, most: int) -> int:
    """How many more it takes at the very least to reach a goal, from 1 to `most`."""
    for more in range(1, most):
        # A win with a loss is worth less than two ties, so the best case for the margin never has both.
        surplus = min(more, int(abs(tally.wins - tally.losses)))
        leaning = tally if tally.wins >= tally.losses else tally.mirrored
        evened = (leaning.plus(losses=count, ties=more - count) for count in range(surplus + 1))
        if (
            evidence(tally.plus(wins=more), 0) >= goals.above
            or evidence(tally.mirrored.plus(wins=more), 0) >= goals.below
            or any(against_margin(best, goals.margin) >= goals.within for best in evened)
        ):
            return more
    return most


def is_reachable(tally: Tally, goals: Goals, left: float) -> bool:
    """Whether `left` more pairs would reach a goal, with luck.

    It is a forecast, used only to give up: a wrong one costs a verdict, and never makes a false one.
    """
    if not tally.pairs or left <= 0:
        return False
    unequal = (tally.wins + tally.losses + 1) / (tally.pairs + 2)
    doubt = math.sqrt(1 / tally.pairs + 1 / left)
    error = doubt * math.sqrt(max(unequal - tally.mean**2, 0.1))
    higher = _forecast(tally, left, tally.mean + LUCK * error, unequal)
    lower = _forecast(tally, left, tally.mean - LUCK * error, unequal)
    evening = min(max((tally.losses - tally.wins) / left, tally.mean - error), tally.mean + error)
    calmer = _forecast(tally, left, evening, unequal - doubt * math.sqrt(unequal * (1 - unequal)) / 2)
    return (
        evidence(higher, 0) >= goals.above
        or evidence(lower.mirrored, 0) >= goals.below
        or against_margin(calmer, goals.margin) >= goals.within
    )


def _forecast(tally: Tally, more: float, mean: float, unequal: float) -> Tally:
    mean = min(max(mean, -1), 1)
    unequal = max(unequal, abs(mean))
    return tally.plus(more * (unequal + mean) / 2, more * (unequal - mean) / 2, more * (1 - unequal))


def chance_of_at_least(count: int, trials: int, rate: float) -> float:
    """The upper tail of the binomial distribution."""
    whole = math.lgamma(trials + 1)
    return sum(
        math.exp(
            whole
            - math.lgamma(hits + 1)
            - math.lgamma(trials - hits + 1)
            + hits * math.log(rate)
            + (trials - hits) * math.log(1 - rate)
        )
        for hits in range(count, trials + 1)
    )
