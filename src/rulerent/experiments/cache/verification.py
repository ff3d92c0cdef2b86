"""Compares a fresh baseline with the stored one. A policy can depend on things that no key sees."""

from collections import defaultdict
from dataclasses import replace

from rulerent.core.case import Case
from rulerent.core.outcome import Outcome, Scored


class Verification:
    def __init__(self) -> None:
        self.fresh: dict[str, Outcome] = {}
        self._pairs: dict[Case, list[tuple[Outcome, Outcome]]] = defaultdict(list)

    def add(self, case: Case, key: str, stored: Outcome | None, fresh: Outcome) -> None:
        self.fresh[key] = fresh
        if stored:
            self._pairs[case].append((stored, fresh))

    def stale_case(self) -> Case | None:
        stale = (case for case, pairs in self._pairs.items() if _differ(pairs))
        return min(stale, key=lambda case: (case.file, case.line), default=None)


def _differ(pairs: list[tuple[Outcome, Outcome]]) -> bool:
    if any(_wordless(stored) != _wordless(fresh) for stored, fresh in pairs):
        return True
    # Words that change from one run to the next prove nothing.
    then, now = ({one.output for one in side if isinstance(one, Scored)} for side in zip(*pairs, strict=True))
    return len(then) == len(now) == 1 and then != now


def _wordless(outcome: Outcome) -> object:
    return replace(outcome, output="") if isinstance(outcome, Scored) else outcome.reason
