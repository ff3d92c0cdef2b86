"""How often the decision rules of a study are right, on simulated answers of known truth.

    python benchmarks/studies.py [RUNS]

Prints the tables of docs/reference/study-results.md.
Every study goes through the code that `study score` uses.
"""

import sys
from dataclasses import dataclass

import numpy as np

from rulerent.stats.decision import Criterion, decide
from rulerent.stats.power import Shape, simulate

COMPARISONS = 3
RATE = 0.8


@dataclass(frozen=True)
class World:
    """Standard deviations, on the logit scale, of what moves the chance of a pass."""

    name: str
    probe: float = 0.0
    wave: float = 0.0
    call: float = 0.0
    probe_in_cell: float = 0.0

    def offsets(self, generator, rounds: int, probes: int, packed: bool):
        def normal(deviation: float, *shape: int):
            return generator.normal(0, deviation, shape)

        return (
            normal(self.probe, 1, 1, probes)
            + normal(self.wave, 1, rounds, 1)
            + normal(self.call, 2, rounds, 1 if packed else probes)
            + normal(self.probe_in_cell, 2, 1, probes)
        )

    def logit_for(self, rate: float) -> float:
        """The centre at which the whole population of probes and calls passes at this rate."""
        points, weights = np.polynomial.hermite_e.hermegauss(80)
        deviation = np.linalg.norm([self.probe, self.wave, self.call, self.probe_in_cell])
        centres = np.linspace(-15, 15, 3001)
        rates = _chance(centres[:, None] + deviation * points) @ weights / weights.sum()
        return float(np.interp(rate, rates, centres))


WORLDS = (
    World("independent answers"),
    World("probes and waves differ", probe=1.5, wave=0.7),
    World("calls differ too", probe=1.5, wave=0.7, call=1.5),
    World("and the effect, by probe", probe=1.5, wave=0.7, call=1.5, probe_in_cell=1.0),
    World("only the effect, strongly", probe_in_cell=2.0),
)
DESIGNS = ((3, 5, True), (10, 5, True), (20, 5, True), (20, 10, True), (10, 5, False), (20, 10, False))


def _chance(logits):
    return 1 / (1 + np.exp(-logits))


def trial(world: World, design: tuple[int, int, bool], drop: float, runs: int) -> tuple[float, float, float]:
    """The shares of studies that call the second cell lower, that call it higher and that cover the truth."""
    rounds, probes, packed = design
    criterion = Criterion("interval", 0.05, COMPARISONS, packed)
    centres = np.array([world.logit_for(RATE), world.logit_for(RATE - drop)])[:, None, None]
    generator = np.random.default_rng(0)
    lower = higher = covered = 0
    for _ in range(runs):
        chances = _chance(centres + world.offsets(generator, rounds, probes, packed))
        base, other = (generator.random((2, rounds, probes)) < chances) * 1.0
        call = decide(criterion, base, other)
        lower += call.sign < 0
        higher += call.sign > 0
        covered += call.contrast.low <= -drop <= call.contrast.high
    return lower / runs, higher / runs, covered / runs


def print_spread(runs: int) -> None:
    print("| True pass rate | Decidable | Finds a 20-point drop | Finds a 40-point drop |\n|---|---|---|---|")
    for rate in (0.5, 0.8, 0.95):
        null, small, large = (
            simulate(Criterion("spread"), Shape(3, 5, 3), rate, drop, runs) for drop in (0, 0.2, 0.4)
        )
        print(f"| {rate:.0%} | {null.decidable:.1%} | {small.found:.1%} | {large.found:.1%} |")


def print_interval(runs: int) -> None:
    print(
        "| Design | World | False calls | Least coverage | Finds 20 | Finds 40 |\n|---|---|---|---|---|---|"
    )
    for design in DESIGNS:
        name = f"{design[0]} rounds, {design[1]} probes, {'together' if design[2] else 'one by one'}"
        for world in WORLDS:
            null, small, large = (trial(world, design, drop, runs) for drop in (0, 0.2, 0.4))
            coverage = min(null[2], small[2], large[2])
            figures = f"{null[0] + null[1]:.1%} | {coverage:.1%} | {small[0]:.0%} | {large[0]:.0%}"
            print(f"| {name} | {world.name} | {figures} |", flush=True)


if __name__ == "__main__":
    count = int(sys.argv[1]) if sys.argv[1:] else 2000
    print_spread(10 * count)
    print()
    print_interval(count)
