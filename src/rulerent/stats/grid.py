"""The marks of one cell of a study."""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

Grid = NDArray[np.float64]
"""A row for each round and a column for each probe: 1 for a pass, 0 for a fail, NaN for no score."""

MOST_UNSCORED = Fraction(1, 5)
"""Of a cell. Beyond this, the answers that were scored may be a chosen few."""


def grid_of(rounds: Sequence[Sequence[bool | None]]) -> Grid:
    return np.array(rounds, dtype=np.float64, ndmin=2)


def round_rates(grid: Grid) -> list[Fraction | None]:
    """None unless most of the round is scored: a reply with one right answer of five is not 100%."""
    passed, scored = (grid == 1).sum(axis=1).tolist(), (grid >= 0).sum(axis=1).tolist()
    return [
        Fraction(passes, scores) if 2 * scores > grid.shape[1] else None
        for passes, scores in zip(passed, scored, strict=True)
    ]


def is_usable(grid: Grid) -> bool:
    return grid.size > 0 and Fraction(int(np.isnan(grid).sum()), grid.size) <= MOST_UNSCORED


def rate(grid: Grid) -> Fraction:
    """Of a usable grid, over its scored answers."""
    return Fraction(int((grid == 1).sum()), int((grid >= 0).sum()))


def paired_difference(base: Grid, other: Grid) -> Fraction:
    """Of two usable grids, over the answers that are scored in both."""
    pairs = other - base
    return Fraction(int(np.nansum(pairs)), int((~np.isnan(pairs)).sum()))


def survives_the_unscored(higher: Grid, lower: Grid) -> bool:
    """Whether `higher` stays ahead if all its unscored answers failed, and all of the other's passed."""
    return Fraction(int((higher == 1).sum()), higher.size) > Fraction(int((lower != 0).sum()), lower.size)
