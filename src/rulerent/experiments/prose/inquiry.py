"""A rule's follow-up, written as a generator so that those of all rules can share their batches."""

import math
from collections import Counter
from collections.abc import Generator, Mapping, Sequence
from itertools import cycle, islice
from typing import TypeVar

from rulerent.core.effect import Arm
from rulerent.core.outcome import Mark
from rulerent.experiments.prose.ledger import Ledger
from rulerent.experiments.prose.trials import Examiner, Trial
from rulerent.stats.two_rates import TwoRates

K = TypeVar("K")
T = TypeVar("T")
Inquiry = Generator[list[Trial], list[Mark], T]
"""Yields trials of one probe each, is sent their marks, and returns its finding."""
_MOST_A_TEST = 24


class OutOfCalls(Exception):
    """The rule's allowance is spent."""


def allowance(rules: int) -> int:
    """The calls that one rule's follow-up may make: enough to bisect the pile for several partners."""
    return 40 + 20 * math.ceil(math.log2(max(rules, 1)))


class Asker:
    def __init__(self, ledger: Ledger, calls: int) -> None:
        self._ledger, self._left = ledger, calls
        self._draws: Counter[tuple[str, frozenset[str] | None]] = Counter()

    def marks(self, probes: Sequence[str], without: frozenset[str] | None) -> Inquiry[list[Mark]]:
        if len(probes) > self._left:
            raise OutOfCalls
        self._left -= len(probes)
        ledger, trials = self._ledger, []
        for probe in probes:
            draw = f"{ledger.rule}/follow-up/{probe}/{self._draws[probe, without]}"
            trials.append(Trial((probe,), without, draw))
            self._draws[probe, without] += 1
        marks = yield trials
        if without is None:
            for probe, mark in zip(probes, marks, strict=True):
                ledger.no_pile.add(probe, mark)
        return marks

    def is_high(
        self, probes: Sequence[str], without: frozenset[str] | None, rates: TwoRates, odds: float
    ) -> Inquiry[bool | None]:
        """Which of two rates the probes pass at, on fresh replies. None if those do not tell."""
        arm, turns = Arm(), cycle(probes)
        while arm.asked < _MOST_A_TEST and arm.unscored <= 2:
            more = rates.fewest_trials(arm.passed, arm.failed, odds)
            for mark in (yield from self.marks(list(islice(turns, more)), without)):
                arm = arm.plus(mark)
            if not arm.is_spoilt and (found := rates.is_high(arm.passed, arm.failed, odds)) is not None:
                return found
        return None


def in_lockstep(inquiries: Mapping[K, Inquiry[T]], examiner: Examiner, stage: str) -> dict[K, T]:
    """Runs them all, one batch a step. One that a cap cuts short has no finding."""
    findings: dict[K, T] = {}
    asking: dict[K, list[Trial]] = {}

    def advance(key: K, marks: list[Mark] | None) -> None:
        try:
            asking[key] = next(inquiries[key]) if marks is None else inquiries[key].send(marks)
        except StopIteration as end:
            findings[key] = end.value

    for key in inquiries:
        advance(key, None)
    while batch := dict(asking):
        asking.clear()
        came = iter(examiner.marks([trial for trials in batch.values() for trial in trials], stage))
        for key, trials in batch.items():
            marks = [marks[0] for marks in islice(came, len(trials)) if marks is not None]
            if len(marks) == len(trials):
                advance(key, marks)
    return findings
