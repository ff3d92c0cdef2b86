"""Piles of rules whose true effects are known, and an examiner that answers straight from them."""

import math
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from random import Random

from rulerent.core.outcome import Judged

BLOCK = (
    *["strong"] * 5,
    *["moderate"] * 3,
    "weak",
    *["generic"] * 4,
    "ignored",
    "noisy",
    *["redundant"] * 2,
    "harmful",
    "aggressor",
    "victim",
)
NULL_BLOCK = (*["generic"] * 10, *["noisy"] * 7, *["ignored"] * 3)
HARD_BLOCK = (
    *["triple"] * 3,
    "shadowed",
    "shadow",
    "headed",
    "silenced",
    "aggressor",
    "masked",
    "one-in-three",
    "one-in-five",
    "one-in-ten",
    "polish",
    *["strong"] * 4,
    *["generic"] * 3,
)
"""What the follow-ups find hard."""

RATES = {
    "strong": (0.95, 0.15),
    "moderate": (0.90, 0.50),
    "weak": (0.85, 0.75),
    "polish": (0.99, 0.90),
    "generic": (0.97, 0.97),
    "ignored": (0.05, 0.05),
    "noisy": (0.60, 0.60),
    "harmful": (0.40, 0.85),
    "aggressor": (0.95, 0.15),
}
"""With the rule and without it."""
BESIDE_AGGRESSOR = {"victim": (0.50, 0.15), "silenced": (0.05, 0.05), "masked": (0.50, 0.15)}
WITHOUT_AGGRESSOR = {"victim": (0.95, 0.15), "silenced": (0.95, 0.15), "masked": (0.95, 0.95)}
CARRIERS = {"redundant": "redundant", "triple": "triple", "shadowed": "shadow"}
"""A rule of such a kind passes if it, or a rule of the other kind in its block, is present."""
PROBE_COUNTS = {"one-in-three": 3, "one-in-five": 5, "one-in-ten": 10, "shadow": 0}
"""Only the first probe of a `one-in-` rule depends on it."""


@dataclass
class Population:
    block: Sequence[str]
    size: int
    seed: int
    kinds: dict[str, str] = field(init=False)

    def __post_init__(self) -> None:
        stream = Random(f"population/{self.seed}")
        self.kinds = {f"r{i}": self.block[i % len(self.block)] for i in range(self.size)}
        self.probes_of, self.rule_of, self._offsets, self._blocks = {}, {}, {}, {}
        for i, (rule, kind) in enumerate(self.kinds.items()):
            self._blocks[rule] = i // len(self.block)
            for number in range(PROBE_COUNTS.get(kind, 1 + i % 3)):
                probe = f"{rule}p{number}"
                self.probes_of.setdefault(rule, []).append(probe)
                self.rule_of[probe], self._offsets[probe] = rule, stream.gauss(0, 0.5)
        # In the file, a rule does not stand beside its partners.
        self.rules = stream.sample(list(self.kinds), self.size)
        self.partners = {rule: self._kin(rule, CARRIERS.get(kind)) for rule, kind in self.kinds.items()}
        self.aggressors = {rule: self._kin(rule, "aggressor") for rule in self.kinds}

    def _kin(self, rule: str, kind: str | None) -> set[str]:
        block = (other for other in self.kinds if self._blocks[other] == self._blocks[rule])
        return {other for other in block if self.kinds[other] == kind and other != rule}

    def rate(self, probe: str, without: Collection[str] | None) -> float:
        """`without` is None for no pile at all."""
        rate = self._plain_rate(
            probe, lambda rule: without is not None and rule not in without, without is None
        )
        return 1 / (1 + (1 - rate) / rate * math.exp(-self._offsets[probe]))

    def _plain_rate(self, probe: str, has: Callable[[str], bool], is_bare: bool) -> float:
        rule = self.rule_of[probe]
        kind = self.kinds[rule]
        if kind == "headed":
            return 0.15 if is_bare else 0.95
        if kind in CARRIERS:
            return 0.95 if has(rule) or any(map(has, self.partners[rule])) else 0.15
        if kind in PROBE_COUNTS:
            rates = RATES["strong" if probe.endswith("p0") else "generic"]
        elif kind in BESIDE_AGGRESSOR:
            rates = (BESIDE_AGGRESSOR if any(map(has, self.aggressors[rule])) else WITHOUT_AGGRESSOR)[kind]
        else:
            rates = RATES[kind]
        return rates[not has(rule)]

    def delta(self, rule: str) -> float:
        """As a report gives it: the points that the pass rate moves by when the rule goes."""
        probes = self.probes_of[rule]
        return 100 * sum(self.rate(probe, {rule}) - self.rate(probe, ()) for probe in probes) / len(probes)


class DirectExaminer:
    """No prompts, store or scheduler: fast enough for thousands of runs."""

    def __init__(self, population: Population) -> None:
        self._population, self._stream = population, Random(f"replies/{population.seed}")
        self.calls, self.batches = Counter(), 0

    def marks(self, trials, stage):
        self.calls[stage] += len(trials)
        self.batches += 1
        rate, draw = self._population.rate, self._stream.random
        return [tuple(Judged(draw() < rate(probe, t.without)) for probe in t.probes) for t in trials]

    def remembered(self, name, value):
        return value
