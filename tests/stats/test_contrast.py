import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from rulerent.stats.contrast import contrast
from rulerent.stats.decision import Criterion, decide
from rulerent.stats.student import critical

INTERVAL = Criterion("interval")


@pytest.mark.parametrize(
    ("alpha", "freedom", "printed"),
    [(0.05, 1, 12.706), (0.05, 2, 4.303), (0.01, 4, 4.604), (0.001, 9, 4.781), (0.05, 120, 1.980)],
)
def test_critical_values_are_those_of_the_printed_tables(alpha, freedom, printed):
    assert critical(alpha, freedom) == pytest.approx(printed, abs=0.001)


def test_all_passes_still_leave_a_wide_interval():
    full = np.ones((3, 10))
    together, apart = contrast(full, full, 0.05, True), contrast(full, full, 0.05, False)
    assert together.low < -0.5 < apart.low < -0.08


def test_repeats_of_one_probe_are_not_new_probes():
    base, other = np.ones((200, 6)), np.ones((200, 6))
    other[:, 0] = 0
    assert decide(Criterion("interval", packed=False), base, other).sign == 0


def test_answers_of_one_call_are_not_new_calls():
    base, other = np.ones((6, 40)), np.ones((6, 40))
    other[:2] = 0
    assert decide(INTERVAL, base, other).sign == 0
    assert decide(Criterion("interval", packed=False), base, other).sign == -1


def test_few_probes_speak_only_for_themselves():
    assert not contrast(np.ones((9, 4)), np.zeros((9, 4)), 0.05, True).general
    assert contrast(np.ones((9, 5)), np.zeros((9, 5)), 0.05, True).general


def test_a_probe_unscored_in_one_cell_makes_no_difference():
    base = np.ones((20, 5))
    base[:, 0] = 0
    other = base.copy()
    other[:, 0] = np.nan
    found = contrast(base, other, 0.05, True)
    assert (found.difference, found.pairs) == (0, 80)


def test_more_comparisons_widen_the_interval():
    base, other = np.ones((12, 5)), np.ones((12, 5))
    other[:5] = 0
    signs = [decide(Criterion("interval", comparisons=count), base, other).sign for count in (1, 10)]
    assert signs == [-1, 0]


def test_a_cell_with_many_unscored_answers_decides_nothing():
    other = np.zeros((20, 5))
    other[:5] = np.nan
    assert decide(INTERVAL, np.ones((20, 5)), other) is None


@given(
    arrays(
        float,
        st.tuples(st.just(2), st.integers(1, 7), st.integers(1, 7)),
        elements=st.sampled_from([0.0, 1.0, np.nan]),
    ),
    st.booleans(),
)
def test_an_interval_holds_its_estimate_and_mirrors(cells, packed):
    there, back = contrast(*cells, 0.05, packed), contrast(*cells[::-1], 0.05, packed)
    if there is None:
        assert np.isnan(cells.sum(axis=0)).all()
        return
    assert -1 <= there.low <= there.difference <= there.high <= 1
    assert there.high - there.low > 0.05
    assert (there.low, there.high) == pytest.approx((-back.high, -back.low))


@pytest.mark.parametrize(("rounds", "probes"), [(3, 5), (20, 5), (8, 20)])
@pytest.mark.parametrize(("by_call", "by_probe"), [(0, 0), (2, 0), (0, 1.5), (1.5, 1)])
def test_a_null_is_rarely_called_whatever_probes_and_calls_do(rounds, probes, by_call, by_probe):
    generator, calls = np.random.default_rng(1), 0
    for _ in range(600):
        logits = generator.normal(1, 1, probes) + generator.normal(0, by_call, (2, rounds, 1))
        logits = logits + generator.normal(0, by_probe, (2, 1, probes))
        base, other = (generator.logistic(size=logits.shape) < logits) * 1.0
        calls += decide(INTERVAL, base, other).sign != 0
    assert calls / 600 < 0.065
