"""Chooses the run that settles the most of what is still open."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from rulerent.experiments.scanner.trace import Trace

_MOST_GOALS = 300


@dataclass(frozen=True)
class _Clear:
    """All that were shown must go, and as many as can of the unclear must stay."""

    shown: int
    unclear: int

    def progress(self, gone: int) -> float:
        if self.shown & ~gone:
            return 0
        return (self.unclear & ~gone).bit_count() / self.unclear.bit_count() if self.unclear else 1

    def proposals(self, gone: int) -> Iterator[int]:
        yield gone | self.shown
        yield (gone | self.shown) & ~self.unclear


@dataclass(frozen=True)
class _Spare:
    """As many as can of the unspared must go, and one of the keepers must stay, if there are any."""

    keepers: int
    unspared: int

    def progress(self, gone: int) -> float:
        if self.keepers and not self.keepers & ~gone:
            return 0
        return (self.unspared & gone).bit_count() / self.unspared.bit_count()

    def proposals(self, gone: int) -> Iterator[int]:
        choice = self.keepers & ~self.unspared or self.keepers
        yield (gone | self.unspared) & ~(choice & -choice)


def next_run(traces: Iterable[Trace]) -> int | None:
    """The detectors to remove. None when nothing is open."""
    goals = list(islice(dict.fromkeys(goal for trace in traces for goal in _goals(trace)), _MOST_GOALS))
    gone, best = 0, 0.0
    for goal in goals:
        for proposal in goal.proposals(gone):
            if (score := sum(one.progress(proposal) for one in goals)) > best:
                gone, best = proposal, score
    return gone if goals else None


def _goals(trace: Trace) -> Iterator[_Clear | _Spare]:
    if trace.is_odd:
        return
    if trace.awaits_quiet_run:
        yield _Clear(trace.shown, trace.unclear)
    if trace.unspared:
        yield _Spare(0 if trace.backed else trace.shown, trace.unspared)
