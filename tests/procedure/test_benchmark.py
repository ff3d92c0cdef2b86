"""The benchmark on a few seeds. Each bound leaves room for chance, and little more."""

import runpy
from pathlib import Path

import pytest

from rulerent.core.effect import Procedure
from rulerent.experiments.calls import Terms
from rulerent.experiments.prose.procedure import call_counts

FOLDER = Path(__file__).parents[2] / "benchmarks"


@pytest.fixture
def benchmark(monkeypatch):
    monkeypatch.syspath_prepend(FOLDER)
    return runpy.run_path(str(FOLDER / "prose.py"))


def test_the_usual_pile_is_judged_rightly_in_sixty_calls_a_rule(benchmark):
    figures = benchmark["figures_of"]("usual", range(2000, 2040), direct=True)
    assert figures.ratio("calls", "rules") <= 60
    assert figures.ratio("calls", "runs") == pytest.approx(call_counts(60, 60, Procedure())[0], rel=0.1)
    assert figures.ratio("batches", "runs") <= 45
    assert figures.share("moderate", "load-bearing") >= 0.95
    assert figures.share("harmful", "broken") >= 0.92
    assert figures.share("generic", "model-default") >= 0.88
    assert figures.ratio("false effects", "effects") <= 0.01
    assert figures.ratio("intervals that hold", "rules") >= 0.95
    assert figures.ratio("redundant, right", "redundant") >= 0.97
    assert not any(figures.share(kind, "model-default") for kind in ("redundant", "victim", "moderate"))


def test_a_pile_without_effects_seldom_shows_one(benchmark):
    figures = benchmark["figures_of"]("null", range(2000, 2040), rules=20, direct=True)
    assert figures.ratio("runs with a false effect", "runs") <= 0.05


def test_follow_ups_name_the_right_rules(benchmark):
    figures = benchmark["figures_of"]("hard", range(2000, 2015), direct=True)
    assert figures.ratio("redundant, right", "redundant") >= 0.95
    assert figures.ratio("ignored, right", "ignored") >= 0.9
    for kind in ("triple", "shadowed", "headed", "one-in-three", "one-in-five"):
        assert figures.share(kind, "model-default") == 0
    assert figures.share("one-in-ten", "model-default") <= 0.05


def test_packed_calls_through_the_scheduler(benchmark):
    figures = benchmark["figures_of"]("usual", range(2000, 2002), pack=10)
    # The mean is what must stay within 20. A single run strays from it by one or two.
    assert figures.ratio("calls", "rules") <= 21
    assert figures.share("moderate", "load-bearing") >= 0.9
    assert figures.share("redundant", "load-bearing") == 0


@pytest.mark.parametrize("pack", [1, 4])
def test_a_capped_sweep_resumes_to_the_same_result_and_pays_once(benchmark, tmp_path, pack):
    population, sweep = benchmark["Population"](benchmark["BLOCK"], 20, 7), benchmark["sweep"]
    procedure = Procedure(pack=pack, max_pairs=30)
    whole, _, spent = sweep(population, procedure)
    runs = [
        sweep(population, procedure, Terms(approve=True, max_calls=n), tmp_path) for n in (151, 200, None)
    ]
    assert [spending.cap for _, _, spending in runs] == ["max-calls", "max-calls", None]
    assert runs[-1][0] == whole
    assert sum(spending.calls for _, _, spending in runs) == spent.calls
