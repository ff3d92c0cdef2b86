import math
from collections import Counter
from itertools import product

import pytest

from rulerent.stats.evidence import Tally, against_margin, discovery_bar, evidence, interval
from rulerent.stats.outlook import Goals, chance_of_at_least, fewest_pairs, is_reachable
from rulerent.stats.two_rates import TwoRates

GOALS = Goals(above=25, below=100, within=20, margin=0.2)


def test_worked_values():
    assert evidence(Tally(10, 1, 4), 0) == pytest.approx(44.2484, abs=1e-4)
    assert evidence(Tally(0, 0, 20), -0.2) == pytest.approx(20.4772, abs=1e-4)


def test_ten_thousand_wins_do_not_overflow():
    assert math.isfinite(evidence(Tally(10_000), 0))
    assert interval([Tally(10_000)], 0.05) == (pytest.approx(1, abs=0.001), 1)


@pytest.mark.parametrize(("win", "loss"), [(0.25, 0.25), (0.45, 0.05), (0.02, 0.22)])
def test_looking_after_every_pair_keeps_the_error_within_alpha(win, loss):
    """Exact: the chances of all paths are added up."""
    going, stopped = {Tally(): 1.0}, 0.0
    for _ in range(40):
        following = Counter()
        for tally, chance in going.items():
            following[tally.plus(wins=1)] += chance * win
            following[tally.plus(losses=1)] += chance * loss
            following[tally.plus(ties=1)] += chance * (1 - win - loss)
        going = {tally: chance for tally, chance in following.items() if evidence(tally, win - loss) < 20}
        stopped = 1 - sum(going.values())
    assert 0.005 < stopped <= 0.05


def test_the_interval_ends_where_the_evidence_reaches_one_over_alpha():
    tally = Tally(12, 3, 15)
    low, high = interval([tally], 0.05)
    assert low < tally.mean < high
    assert [evidence(tally, low), evidence(tally.mirrored, -high)] == pytest.approx([20, 20], rel=1e-4)
    assert interval([Tally()], 0.05) == (-1, 1)
    assert interval([tally, Tally(0, 0, 20)], 0.05) == (pytest.approx(-0.2, abs=0.01), high)


def test_the_bar_is_set_by_the_largest_rank_that_passes():
    assert discovery_bar([70, 70, 1, 70], 10, 0.05) == pytest.approx(200 / 3)
    assert discovery_bar([70, 70, 1], 10, 0.05) == math.inf
    assert discovery_bar([], 0, 0.05) == math.inf


@pytest.mark.parametrize("counts", [*product((0, 1, 4), (0, 1, 3), (0, 14, 19, 30))])
def test_fewest_pairs_agrees_with_trying_every_outcome(counts):
    tally = Tally(*counts)

    def closes(t):
        return evidence(t, 0) >= 25 or evidence(t.mirrored, 0) >= 100 or against_margin(t, 0.2) >= 20

    def can_close(more):
        splits = ((w, lost, more - w - lost) for w in range(more + 1) for lost in range(more - w + 1))
        return any(closes(tally.plus(*split)) for split in splits)

    assert fewest_pairs(tally, GOALS, 60) == next(more for more in range(1, 60) if can_close(more))


def test_only_a_noisy_tally_with_few_pairs_left_is_given_up():
    assert not is_reachable(Tally(8, 8, 14), GOALS, 30)
    assert is_reachable(Tally(8, 8, 14), GOALS, 500)
    assert is_reachable(Tally(10, 3, 17), GOALS, 30)
    assert is_reachable(Tally(1, 2, 27), GOALS, 30)


def test_binomial_tail():
    assert chance_of_at_least(2, 3, 0.2) == pytest.approx(0.104)


def test_two_rates_are_told_apart_at_the_given_odds():
    rates = TwoRates(0.1, 0.9)
    assert [rates.is_high(*seen, 200) for seen in [(3, 0), (3, 1), (1, 4)]] == [True, None, False]
    assert [rates.fewest_trials(*seen, 200) for seen in [(0, 0), (3, 1)]] == [3, 1]
