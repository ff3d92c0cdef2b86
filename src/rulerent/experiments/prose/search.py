"""Bisects the pile for the rules whose removal turns a rule's probes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from rulerent.experiments.prose.inquiry import Asker, Inquiry
from rulerent.stats.two_rates import TwoRates

STEP_ODDS, SURE_ODDS = 15, 200
"""A wrong step only wastes calls, since what it leads to is then tested on fresh replies at longer odds."""
_ATTEMPTS = 3


@dataclass(frozen=True)
class Search:
    asker: Asker
    probes: Sequence[str]
    rates: TwoRates
    gone: frozenset[str]
    """What every trial leaves out."""
    to_high: bool
    """Whether the turn that is sought is from failing to passing."""

    def turns(self, removed: Iterable[str], odds: float = STEP_ODDS) -> Inquiry[bool | None]:
        is_high = yield from self.asker.is_high(self.probes, self.gone.union(removed), self.rates, odds)
        return None if is_high is None else is_high == self.to_high

    def culprits(self, candidates: Sequence[str]) -> Inquiry[tuple[str, ...]]:
        """Of candidates that turn the probes when all are gone, a set that does so and has none to spare.

        Empty if none was confirmed.
        """
        for _ in range(_ATTEMPTS):
            found = yield from self._gather(candidates)
            if found and (needed := (yield from self._needed(found))):
                return needed
        return ()

    def _gather(self, candidates: Sequence[str]) -> Inquiry[list[str]]:
        """Each round finds the last culprit in the list. Any others stand before it."""
        found: list[str] = []
        while candidates:
            low, high = 0, len(candidates)
            while high - low > 1:
                middle = (low + high) // 2
                turned = yield from self.turns([*found, *candidates[:middle]])
                if turned is None:
                    return []
                low, high = (low, middle) if turned else (middle, high)
            found.append(candidates[low])
            candidates = candidates[:low]
            turned = yield from self.turns(found, SURE_ODDS)
            if turned is not False:
                return found if turned else []
        return []

    def _needed(self, found: Sequence[str]) -> Inquiry[tuple[str, ...]]:
        """A wrong step leaves a bystander among the culprits, so each is put back in turn."""
        needed = list(found)
        for rule in found:
            rest = [other for other in needed if other != rule]
            if not rest:
                break
            turned = yield from self.turns(rest, SURE_ODDS)
            if turned is None:
                return ()
            needed = rest if turned else needed
        return tuple(needed)
