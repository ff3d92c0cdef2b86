"""A registered study, and each of its versions."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from rulerent.core.prose import PileRule
from rulerent.core.request import Variant
from rulerent.core.study import Stamp
from rulerent.core.weight import Weight
from rulerent.corpus.probes import Probe
from rulerent.experiments.study.design import Design


@dataclass(frozen=True)
class Snapshot:
    """A pile, as it stood when it was locked."""

    files: Variant
    rules: tuple[PileRule, ...]
    """In the order in which the model reads them."""
    probed: Mapping[str, tuple[str, ...]]
    """By a probe's id, the ids of its rules. Only in the main pile is each sure to have one."""
    weight: Weight
    """The volume record."""


@dataclass(frozen=True)
class Version:
    stamp: Stamp
    registration: str
    """The hash of version 0."""
    design: Design
    probes: tuple[Probe, ...]
    """In the order in which they are asked. Each has a `declared_class`."""
    canaries: tuple[Probe, ...]
    """Each one's `ask` is its instruction. It is judged on a whole reply."""
    piles: Mapping[str, Snapshot]
    """By their names under [pile]."""
    prompts: Mapping[str, tuple[str, ...]]
    """By cell, the hash of each prompt of a round."""
    scorer: int
    """The version of the way in which replies are split and judged."""


@dataclass(frozen=True)
class Study:
    folder: Path
    versions: tuple[Version, ...]
    """The registration, then each amendment."""

    @property
    def current(self) -> Version:
        return self.versions[-1]

    @property
    def amendments(self) -> tuple[Stamp, ...]:
        return tuple(version.stamp for version in self.versions[1:])
