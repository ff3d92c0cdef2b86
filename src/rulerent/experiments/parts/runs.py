"""The trials of parts, and their repetition."""

from collections.abc import Iterable
from typing import NamedTuple

from rulerent.core.case import Case
from rulerent.core.outcome import Outcome, Scored, Unscored, answer
from rulerent.core.rule import Rule
from rulerent.experiments.control import Control, flaky
from rulerent.experiments.trials import Trials
from rulerent.policies.policy import Variant
from rulerent.syntax.alternatives.pattern import Part
from rulerent.syntax.site import Insertion


class Trial(NamedTuple):
    case: Case
    removed: frozenset[Rule] = frozenset()
    inserted: frozenset[Insertion] = frozenset()

    def without(self, parts: Iterable[Part]) -> "Trial":
        return self.adding(*(part.off for part in parts))

    def adding(self, *insertions: Insertion) -> "Trial":
        return self._replace(inserted=self.inserted.union(insertions))


class Runs:
    def __init__(self, trials: Trials, control: Control) -> None:
        self._trials, self._control = trials, control
        self._outcomes: dict[Trial, Outcome] = {}

    def outcome(self, trial: Trial) -> Outcome:
        if not trial.inserted and not trial.removed:
            return self._control.outcomes[trial.case]
        if not trial.inserted:
            return self._trials.without(trial.case, trial.removed)
        return self._outcomes.get(trial) or self._outcomes.setdefault(trial, self._again(trial))

    def differ(self, one: Trial, other: Trial) -> bool:
        """Both gave a decision, and not the same."""
        first, second = self.outcome(one), self.outcome(other)
        return isinstance(first, Scored) and isinstance(second, Scored) and answer(first) != answer(second)

    def unsteadiness(self, changed: Trial, usual: Trial, times: int) -> Unscored | None:
        """Repeats two trials in turn, until one gives another answer."""
        if not self._trials.policy.runs_program:
            return None
        for turn in range(1 if answer(self.outcome(changed)) == "timeout" else times):
            trial = usual if turn % 2 else changed
            if answer(again := self._again(trial)) != answer(first := self.outcome(trial)):
                return flaky(first, again)
        return None

    def _again(self, trial: Trial) -> Outcome:
        variant = Variant(trial.removed, watch_handlers=self._trials.watching, inserted=trial.inserted)
        return self._trials.unmasked(self._trials.run(trial.case, variant))
