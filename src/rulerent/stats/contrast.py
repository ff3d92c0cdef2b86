"""The interval rule: how far two cells differ, from answers paired by round and probe."""

import math
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from rulerent.stats.grid import Grid
from rulerent.stats.student import critical

FEWEST_PROBES = 5
"""Fewer cannot show how an effect varies between probes, so the interval speaks for them alone."""


@dataclass(frozen=True)
class Contrast:
    """The other cell's rate less the base's, from -1 to 1."""

    difference: float
    low: float
    high: float
    pairs: int
    general: bool
    """Whether it speaks for other probes like these too."""


def contrast(base: Grid, other: Grid, alpha: float, packed: bool) -> Contrast | None:
    """`packed` says that the answers of a round came from one call. None if there is no scored pair."""
    pairs = other - base
    scored = ~np.isnan(pairs)
    if not scored.any():
        return None
    pairs = pairs[scored.any(axis=1)][:, scored.any(axis=0)]
    scored = ~np.isnan(pairs)
    filled = np.where(scored, pairs, 0.0)
    count = int(scored.sum())
    difference = float(filled.sum()) / count
    general = pairs.shape[1] >= FEWEST_PROBES
    reach = _clustered(np.where(scored, pairs - difference, 0.0), scored * 1.0, alpha, general, packed)
    calls = filled.sum(axis=1) / scored.sum(axis=1) if packed else filled[scored]
    low, high = _padded(calls, alpha)
    low, high = min(low, difference - reach), max(high, difference + reach)
    return Contrast(difference, max(low, -1.0), min(high, 1.0), count, general)


def _clustered(errors: Grid, scored: Grid, alpha: float, by_probe: bool, by_round: bool) -> float:
    """Half the width of a t interval with two-way clusters, each way with its own degrees of freedom."""
    probes = _one_way(errors, scored, alpha) if by_probe else 0.0
    rounds = _one_way(errors.T, scored.T, alpha) if by_round else 0.0
    if not (probes and rounds) or math.isinf(rounds):
        return max(probes, rounds)
    # Both ways hold the noise of single answers, so it is taken out once.
    rows, columns = errors.sum(axis=1) / scored.sum(axis=1), errors.sum(axis=0) / scored.sum(axis=0)
    rest = (errors - rows[:, None] - columns) * scored
    variance = float((rest**2).sum() / ((len(rows) - 1) * (len(columns) - 1)) / scored.sum())
    both = probes**2 + rounds**2 - _normal(alpha) ** 2 * variance
    return math.sqrt(max(both, probes**2, rounds**2))


def _one_way(errors: Grid, scored: Grid, alpha: float) -> float:
    """Each column is a cluster."""
    clusters = errors.shape[1]
    if clusters < 2:
        return math.inf
    squares = float((errors.sum(axis=0) ** 2).sum()) * clusters / (clusters - 1)
    return critical(alpha, clusters - 1) * math.sqrt(squares) / float(scored.sum())


def _padded(calls: Grid, alpha: float) -> tuple[float, float]:
    """Bonett and Price's interval, over pairs of calls. It adds one pair that went each way.

    A t interval has no width when all pairs agree, though the next pair might not.
    """
    count = len(calls) + 2
    middle = float(calls.sum()) / count
    reach = _normal(alpha) * math.sqrt(float((calls**2).sum()) + 2 - count * middle**2) / count
    return middle - reach, middle + reach


def _normal(alpha: float) -> float:
    return -NormalDist().inv_cdf(alpha / 2)
