"""The engine's runs in one sweep, and the baseline that they are compared with."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from rulerent.core.case import Case
from rulerent.core.outcome import Outcome, Scored, Unscored, answer
from rulerent.core.rule import Rule
from rulerent.experiments.control import Control, flaky
from rulerent.experiments.repeats import REPEATS_IN_DOUBT
from rulerent.experiments.trials import Trials
from rulerent.policies.policy import Variant
from rulerent.policies.scanner.names import Names

_SWAYED = Unscored("indeterminate", "its answer depends on the name of its file. Give the case a `path`")


class Runs:
    def __init__(self, trials: Trials, cases: Sequence[Case]) -> None:
        """Runs the baseline."""
        self.trials = trials
        self.control = Control(cases)
        self.names = Names([*trials.rules.rules, *trials.rules.excluded])
        self._outcomes: dict[frozenset[Rule], dict[Case, Outcome]] = defaultdict(dict)
        self._steadied: set[Case] = set()
        self._run_baseline(cases)

    @property
    def cases(self) -> list[Case]:
        """Those that are not left out."""
        return list(self.control.outcomes)

    def flags(self, case: Case) -> bool:
        return self.control.outcomes[case].decision.flags

    def without(self, removed: Iterable[Rule], cases: Sequence[Case] | None = None) -> dict[Case, Outcome]:
        """Runs the cases whose outcome is not known. One variant belongs to one thread at a time."""
        key, cases = frozenset(removed), self.cases if cases is None else cases
        known = self._outcomes[key] if key else dict[Case, Outcome](self.control.outcomes)
        if new := [case for case in cases if case not in known]:
            known |= self.again(key, new)
        return {case: known[case] for case in cases}

    def without_each(self, stage: str, variants: Iterable[Iterable[Rule]]) -> list[dict[Case, Outcome]]:
        keys = list(map(frozenset, variants))
        self.trials.each(stage, self.without, list(dict.fromkeys(keys)))
        return list(map(self.without, keys))

    def again(self, removed: Iterable[Rule], cases: Sequence[Case]) -> dict[Case, Outcome]:
        return dict(zip(cases, self.trials.run_batch(cases, Variant(frozenset(removed))), strict=True))

    def alone(self, rule: Rule) -> dict[Case, Outcome]:
        """What the removal of this rule alone was seen to do."""
        known = self._outcomes.get(frozenset([rule]), {})
        return {case: known[case] for case in self.control.outcomes if case in known} if known else {}

    def overrule(self, rule: Rule, case: Case, why: Unscored) -> None:
        self._outcomes[frozenset([rule])][case] = why

    def steady(self, cases: Iterable[Case], times: int = REPEATS_IN_DOUBT) -> None:
        """Runs the untouched policy on these again, and leaves out those that change their answer."""
        asked = set(cases) - self._steadied
        doubted = [case for case in self.control.outcomes if case in asked]
        if times >= REPEATS_IN_DOUBT:
            self._steadied |= asked
        for _ in range(times):
            for case, outcome in self.again((), doubted).items() if doubted else ():
                if self.control.moved(case, outcome):
                    self.control.leave_out(case, flaky(self.control.outcomes[case], outcome))
            doubted = [case for case in doubted if case in self.control.outcomes]

    def _run_baseline(self, cases: Sequence[Case]) -> None:
        """Twice, and the second time under other file names."""
        [first] = self.trials.each("baseline", lambda _: self.again((), cases), [None])
        for case, outcome in first.items():
            if isinstance(outcome, Scored):
                self.control.outcomes[case] = outcome
            else:
                self.control.leave_out(case, outcome)
        scored = self.cases
        renamed = self.trials.run_batch(scored, Variant(watch_rules=True)) if scored else []
        differing = [
            (case, outcome)
            for case, outcome in zip(scored, renamed, strict=True)
            if answer(outcome) != answer(first[case])
        ]
        if differing:
            # Where one case flips, others may have given the same answer twice by chance.
            self.steady(scored)
        for case, outcome in differing:
            if case in self.control.outcomes:
                self.control.leave_out(case, _SWAYED if isinstance(outcome, Scored) else outcome)
