"""The spread rule. It works in fractions: in floats, 80% less 60% is more than 20 points."""

from collections.abc import Iterable
from fractions import Fraction

from rulerent.stats.grid import Grid, round_rates

STABLE = Fraction(1, 5)
"""The widest spread of a cell that is still decidable."""


def spread(grid: Grid) -> Fraction | None:
    """The best round less the worst. None if a round has no rate, or there is only one."""
    rates = [rate for rate in round_rates(grid) if rate is not None]
    return max(rates) - min(rates) if len(rates) == len(grid) > 1 else None


def wobbles(grid: Grid) -> bool:
    """A round without a rate cannot undo what the others show."""
    rates = [rate for rate in round_rates(grid) if rate is not None]
    return bool(rates) and max(rates) - min(rates) > STABLE


def noise(grids: Iterable[Grid]) -> Fraction | None:
    """The largest spread, which a difference must exceed. None if the cells are not decidable."""
    largest = Fraction(0)
    for grid in grids:
        found = spread(grid)
        if found is None or found > STABLE:
            return None
        largest = max(largest, found)
    return largest
