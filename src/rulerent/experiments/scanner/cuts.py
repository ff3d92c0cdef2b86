"""Searches for the rules that stand in for each other on a case, where groups have not shown them."""

from collections.abc import Sequence

from rulerent.core.case import Case
from rulerent.core.outcome import Outcome, Scored
from rulerent.core.rule import Rule
from rulerent.experiments.observations import Overlap
from rulerent.experiments.scanner.runs import Runs


class Cuts:
    """No single rule of `pool` may be needed by any of the cases. Each run is shared by all of them."""

    def __init__(self, runs: Runs, cases: Sequence[Case], pool: Sequence[Rule]) -> None:
        self._runs, self._cases, self._pool = runs, cases, pool

    def overlaps(self) -> list[Overlap]:
        return [found for case in self._cases if (found := self._overlap(case))]

    def _overlap(self, case: Case) -> Overlap | None:
        firing = self._firing(case)
        if self._changes(case, firing):
            cut = self._smallest(case, [], firing, check=False)
        elif pool := self._deciding_pool(case):
            cut = self._smallest(case, [], sorted(pool, key=lambda rule: rule not in firing), False)
        elif isinstance(self._outcome(case, firing), Scored):
            return Overlap(case, tuple(firing), ()) if firing else None
        else:
            # The engine refuses to run without them all. Each was seen to fire, and none is missed.
            cut = firing
        return Overlap(case, tuple(cut), tuple(cut)) if len(cut) > 1 else None

    def _deciding_pool(self, case: Case) -> Sequence[Rule]:
        """Rules whose removal changes the case. An engine that will not run with none is left one."""
        is_allowed = isinstance(self._outcome(case, self._pool), Scored)
        pools = [self._pool] if is_allowed else [self._pool[:-1], self._pool[1:]]
        return next((pool for pool in pools if self._changes(case, pool)), ())

    def _firing(self, case: Case) -> list[Rule]:
        """The rules that are reported, and those that are once these are gone."""
        gone: list[Rule] = []
        while isinstance(outcome := self._outcome(case, gone), Scored):
            named = self._runs.names.all_of(outcome.marks)
            new = [rule for rule in self._pool if rule in named and rule not in gone]
            if not new:
                break
            gone += new
        return gone

    def _outcome(self, case: Case, gone: Sequence[Rule]) -> Outcome:
        return self._runs.without(gone, self._cases)[case]

    def _changes(self, case: Case, gone: Sequence[Rule]) -> bool:
        outcome = self._outcome(case, gone)
        return isinstance(outcome, Scored) and self._runs.control.moved(case, outcome)

    def _smallest(self, case: Case, gone: list[Rule], pool: list[Rule], check: bool) -> list[Rule]:
        """A minimal part of `pool` whose removal, with `gone`, changes the decision (QuickXplain)."""
        if check and self._changes(case, gone):
            return []
        if len(pool) == 1:
            return pool
        first, second = pool[: len(pool) // 2], pool[len(pool) // 2 :]
        from_second = self._smallest(case, gone + first, second, check=True)
        return self._smallest(case, gone + from_second, first, check=bool(from_second)) + from_second
