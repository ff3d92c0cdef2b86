from collections import defaultdict
from itertools import product
from math import comb, prod

import pytest

from rulerent.stats.decision import Criterion, decide
from rulerent.stats.grid import grid_of
from rulerent.stats.power import Shape, power_table, simulate

SPREAD = Criterion("spread")
# Three cells of three rounds and five probes. Per cent: decidable, finds a drop of 20 points, of 40.
ORIGINAL = {0.5: (6, 3, 11), 0.8: (19, 6, 12), 0.95: (82, 17, 31)}


def stable_cells(rate):
    """Every cell that is decidable, up to the order of its rounds, with its chance."""
    chances = defaultdict(float)
    for passes in product(range(6), repeat=3):
        chances[tuple(sorted(passes))] += prod(comb(5, k) * rate**k * (1 - rate) ** (5 - k) for k in passes)
    grids = [(grid_of([[i < k for i in range(5)] for k in key]), chance) for key, chance in chances.items()]
    return [(grid, chance) for grid, chance in grids if decide(SPREAD, grid, grid)]


def exactly(rate, drop):
    decidable = found = 0
    for cells in product(stable_cells(rate), stable_cells(rate - drop), stable_cells(rate)):
        (base, other, third), chances = zip(*cells, strict=True)
        decidable += prod(chances)
        found += prod(chances) * (decide(SPREAD, base, other, [third]).sign < 0)
    return decidable, found


@pytest.mark.parametrize("rate", ORIGINAL)
def test_enumeration_gives_the_table_of_the_original_design(rate):
    figures = exactly(rate, 0)[0], exactly(rate, 0.2)[1], exactly(rate, 0.4)[1]
    assert tuple(round(100 * figure) for figure in figures) == ORIGINAL[rate]


@pytest.mark.parametrize("rate", ORIGINAL)
def test_simulation_gives_the_table_of_the_original_design(rate):
    null, small, large = (simulate(SPREAD, Shape(3, 5, 3), rate, drop, 4000) for drop in (0, 0.2, 0.4))
    figures = [100 * share for share in (null.decidable, small.found, large.found)]
    assert figures == pytest.approx(ORIGINAL[rate], abs=2)


def test_twenty_rounds_of_five_probes_find_a_plain_effect_and_no_null():
    null, plain = power_table(Criterion("interval", comparisons=3), Shape(20, 5, 3), [0.8], [0, 0.4])
    assert null.found + null.reversed <= 0.05 / 3
    assert plain.found > 0.85


def test_more_rounds_only_hurt_the_spread_rule():
    few, many = (simulate(SPREAD, Shape(rounds, 5, 3), 0.95, 0.4) for rounds in (3, 10))
    assert many.found < few.found / 5


def test_a_design_without_headline_probes_finds_nothing():
    assert {power.decidable for power in power_table(Criterion("interval"), Shape(3, 0))} == {0}
