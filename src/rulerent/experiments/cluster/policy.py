"""A policy whose trials run on the workers."""

from collections.abc import Callable
from typing import Any

from rulerent.core.case import Case
from rulerent.core.outcome import Outcome
from rulerent.core.rule import Rule
from rulerent.experiments.cluster.messages import Order, SyntaxCheck, Trial, Tried, trial_of
from rulerent.experiments.transient import was_killed
from rulerent.policies.policy import Policy, Variant
from rulerent.workspace.scratch import Workspace


class RemotePolicy:
    runs_program = True

    def __init__(
        self, name: str, local: Policy, workspace: Workspace, ask: Callable[[Order], Any], tools: str
    ) -> None:
        self._workspace = workspace
        self._name, self._local, self._ask, self._tools = name, local, ask, tools

    def applies(self, case: Case) -> bool:
        return self._local.applies(case)

    def run(self, case: Case, variant: Variant) -> Outcome:
        trial = trial_of(self._name, case, variant)
        outcome = self._try(trial)
        # A machine that shuts down may kill the trial a moment before the worker.
        if was_killed(outcome):
            outcome = self._try(trial)
        return outcome

    def syntax_error(self, rule: Rule) -> str | None:
        error: str | None = self._ask(SyntaxCheck(self._name, rule.id))
        return error

    def toolchain(self) -> str:
        """The workers', for the cache."""
        return self._tools

    def _try(self, trial: Trial) -> Outcome:
        tried: Tried = self._ask(trial)
        self._workspace.note_read(tried.read)
        return tried.outcome
