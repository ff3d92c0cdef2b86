from fractions import Fraction

import pytest

from rulerent.stats.decision import Criterion, decide
from rulerent.stats.grid import grid_of, round_rates
from rulerent.stats.spread import spread, wobbles

SPREAD = Criterion("spread")


def cell(*passes, probes=5):
    return grid_of([[True] * count + [False] * (probes - count) for count in passes])


@pytest.mark.parametrize("best", [1, 2, 3, 4, 5])
def test_a_spread_of_exactly_twenty_points_is_decidable(best):
    grid = cell(best, best - 1, best)
    assert spread(grid) == Fraction(1, 5)
    assert not wobbles(grid)
    assert decide(SPREAD, grid, grid).sign == 0


def test_any_wobbling_cell_stops_every_call():
    assert decide(SPREAD, cell(5, 5, 5), cell(0, 0, 0)).sign == -1
    assert decide(SPREAD, cell(5, 5, 5), cell(0, 0, 0), [cell(5, 3, 4)]) is None


def test_a_difference_must_exceed_the_largest_spread_of_any_cell():
    assert decide(SPREAD, cell(4, 4, 4), cell(3, 3, 3)).sign == -1
    assert decide(SPREAD, cell(4, 4, 4), cell(3, 3, 3), [cell(5, 4, 5)]).sign == 0
    assert decide(SPREAD, cell(3, 3, 2), cell(4, 4, 4)).sign == 1


def test_an_indeterminate_answer_leaves_the_denominator():
    assert round_rates(grid_of([[True, True, True, False, None]])) == [Fraction(3, 4)]


def test_a_round_with_one_answer_has_no_rate_and_so_no_spread():
    grid = grid_of([[True] * 5] * 4 + [[True, None, None, None, None]])
    assert round_rates(grid)[-1] is None
    assert decide(SPREAD, grid, cell(0, 0, 0, 0, 0)) is None


def test_one_round_shows_no_stability():
    assert decide(SPREAD, cell(5), cell(0)) is None
