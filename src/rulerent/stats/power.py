"""What a design could find, by putting simulated answers through its decision rule."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rulerent.stats.decision import Criterion, decide
from rulerent.stats.grid import Grid

_MOST_ANSWERS = 2_000_000
_FEWEST_RUNS, _MOST_RUNS = 50, 400


@dataclass(frozen=True)
class Shape:
    rounds: int
    probes: int
    """Those of the headline."""
    cells: int = 2
    """Those that take part in a comparison."""


@dataclass(frozen=True)
class Power:
    """Shares of simulated studies, from 0 to 1, where one cell is `drop` below the others' `rate`."""

    rate: float
    drop: float
    decidable: float
    found: float
    """That cell is called lower than its base. Without a drop, this is a false call."""
    reversed: float
    """It is called higher."""
    runs: int


def simulate(
    criterion: Criterion, shape: Shape, rate: float, drop: float, runs: int = 400, seed: int = 0
) -> Power:
    """Every answer is drawn on its own, so this is the most that real probes and calls allow."""
    cells = max(shape.cells, 2) if criterion.rule == "spread" else 2
    rates = np.array([rate, max(rate - drop, 0.0), *[rate] * (cells - 2)])[:, None, None]
    generator = np.random.default_rng(seed)
    signs = []
    for _ in range(runs):
        grids: list[Grid] = list((generator.random((cells, shape.rounds, shape.probes)) < rates) * 1.0)
        if ruling := decide(criterion, grids[0], grids[1], grids[2:]):
            signs.append(ruling.sign)
    return Power(rate, drop, len(signs) / runs, signs.count(-1) / runs, signs.count(1) / runs, runs)


def power_table(
    criterion: Criterion,
    shape: Shape,
    rates: Sequence[float] = (0.5, 0.8, 0.95),
    drops: Sequence[float] = (0.0, 0.2, 0.4),
) -> list[Power]:
    """For each rate, each drop. A very large design gets fewer runs, so that nobody waits."""
    answers = max(shape.rounds * shape.probes * shape.cells, 1)
    runs = min(max(_MOST_ANSWERS // answers, _FEWEST_RUNS), _MOST_RUNS)
    return [simulate(criterion, shape, rate, drop, runs) for rate in rates for drop in drops]
