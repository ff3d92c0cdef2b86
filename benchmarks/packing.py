"""Packed against unpacked calls, on the prose example and its real model.

    python benchmarks/packing.py DIR [--pack N] [--max-calls N]

Prints the tables of docs/reference/local-model.md.
The replies are kept in DIR, so a second run goes on from the first.
"""

import argparse
from math import comb
from pathlib import Path

import numpy as np

from rulerent.core.effect import Arm, Effect
from rulerent.core.prose import ProseSweep
from rulerent.experiments.calls import Terms
from rulerent.experiments.prose.ablation import ablate_prose
from rulerent.project.example import copy_prose_example


def table(heads: list[str], rows: list[list[object]]) -> None:
    for row in (heads, ["---"] * len(heads), *rows):
        print(f"| {' | '.join(map(str, row))} |")
    print()


def counts(arm: Arm) -> str:
    return f"{arm.passed}/{arm.scored}" + (f" ?{arm.unscored}" if arm.unscored else "")


def outcome(effect: Effect) -> list[object]:
    delta = "" if effect.delta is None else round(effect.delta)
    return [
        effect.reason or effect.verdict.value,
        counts(effect.with_rule),
        counts(effect.without_rule),
        delta,
    ]


def totals(name: str, sweep: ProseSweep) -> list[object]:
    spent = sweep.spending
    return [name, spent.calls + spent.stored, sweep.answers, len(sweep.unscored), spent.cap or "its end"]


def exact_test(pairs: list[tuple[Arm, Arm]]) -> float:
    """Fisher's, two-sided, with a stratum for each pair: the chance of so uneven a split of the passes."""
    chances = np.ones(1)
    for first, second in pairs:
        passes = first.passed + second.passed
        ways = [comb(first.scored, some) * comb(second.scored, passes - some) for some in range(passes + 1)]
        chances = np.convolve(chances, [way / sum(ways) for way in ways])
    seen = chances[sum(first.passed for first, _ in pairs)]
    return float(chances[chances <= seen * (1 + 1e-9)].sum())


def with_full_pile(sweep: ProseSweep) -> dict[str, Arm]:
    """The only arm in which both sweeps send the same pile, so that nothing differs but the company."""
    arms: dict[str, Arm] = {}
    for probe in (probe for result in sweep.rules for probe in result.effect.probes):
        old, new = arms.get(probe.probe, Arm()), probe.with_rule
        arms[probe.probe] = Arm(old.passed + new.passed, old.failed + new.failed, old.unscored + new.unscored)
    return arms


def influence(alone: dict[str, Arm], packed: dict[str, Arm]) -> None:
    pairs = {probe: (alone[probe], packed[probe]) for probe in alone}
    table(
        ["Probe", "Alone", "Packed", "p"],
        [[probe, *map(counts, pair), f"{exact_test([pair]):.1g}"] for probe, pair in pairs.items()],
    )
    print(f"All probes together: p = {exact_test(list(pairs.values())):.1g}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--pack", type=int, default=4)
    parser.add_argument("--max-calls", type=int, help="new packed calls")
    arguments = parser.parse_args()
    copy_prose_example(arguments.folder)
    alone = ablate_prose(arguments.folder, pack=1, terms=Terms(approve=True))
    capped = Terms(approve=True, max_calls=arguments.max_calls)
    packed = ablate_prose(arguments.folder, pack=arguments.pack, terms=capped)
    table(
        ["Sweep", "Calls", "Answers", "INDETERMINATE", "Stopped at"],
        [totals("Unpacked", alone), totals(f"Packed by {arguments.pack}", packed)],
    )
    table(
        ["Rule", "Unpacked", "With", "Without", "Δ", "Packed", "With", "Without", "Δ"],
        [
            [one.rule.text.removeprefix("- "), *outcome(one.effect), *outcome(other.effect)]
            for one, other in zip(alone.rules, packed.rules, strict=True)
        ],
    )
    influence(with_full_pile(alone), with_full_pile(packed))


if __name__ == "__main__":
    main()
