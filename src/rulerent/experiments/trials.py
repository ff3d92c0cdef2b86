"""Runs the trials of one policy in parallel, and remembers what each gave."""

import os
import threading
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_EXCEPTION, Executor, ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import replace
from functools import lru_cache
from typing import TypeVar

from rulerent.core.case import Case
from rulerent.core.errors import InputError
from rulerent.core.outcome import Outcome, Scored, Unscored
from rulerent.core.record import Effort
from rulerent.core.rule import Rule
from rulerent.experiments.cache.opening import open_cache
from rulerent.experiments.cache.trials import Run, TrialCache
from rulerent.experiments.cache.use import CacheUse
from rulerent.experiments.progress import Progress, Silent
from rulerent.policies.kinds import MakePolicy, make_policy
from rulerent.policies.policy import BatchPolicy, Policy, Variant
from rulerent.project.project import Project
from rulerent.project.rules import PolicyRules
from rulerent.workspace.interrupts import uninterrupted
from rulerent.workspace.scratch import Workspace, open_workspace

T = TypeVar("T")
R = TypeVar("R")


class Trials:
    def __init__(
        self,
        rules: PolicyRules,
        policy: Policy,
        executor: Executor,
        progress: Progress,
        cache: TrialCache | None = None,
        workspace: Workspace | None = None,
    ) -> None:
        self.rules, self.policy, self.cache, self.workspace = rules, policy, cache, workspace
        self.name = rules.config.name
        self.count = 0
        """The trials that were really run."""
        self.cached = 0
        self.asked = 0
        """Of both kinds, in this search. What to try next goes by it, so that a cache changes nothing."""
        self.engine_runs = 0
        self.warm = False
        self.ran_warm: dict[tuple[Case, Variant], Outcome] = {}
        """The first outcome of each trial that was allowed to run warm."""
        self.watching = True
        """Whether trials run with marks put into the code. Off where that changes the answers."""
        self.usual_marks: frozenset[str] | None = None
        """All the marks that the baseline leaves, once it is known."""
        self.marks_met: set[str] = set()
        """All the marks that the search's own trials have left."""
        self._executor, self._progress = executor, progress
        self._lock = threading.Lock()
        self._outcomes: dict[tuple[str, frozenset[Rule]], Outcome] = {}
        self._alone: dict[Rule, dict[str, Outcome]] = {}
        """Those of single removals again, by rule and by the id of the case."""
        self._handlers = {
            mark: (f"{file.path}:{line}", guards_decision)
            for file in (*rules.files, *rules.programs)
            for mark, (line, guards_decision) in file.handler_marks.items()
        }

    def run(self, case: Case, variant: Variant, *, plain: bool = False) -> Outcome:
        """One more trial, as the program answered it."""
        is_warm = self.warm and not plain
        asked = _warm(variant) if is_warm else variant
        [outcome] = self._ask([case], asked, lambda _: [self.policy.run(case, asked)])
        if is_warm:
            self.ran_warm.setdefault((case, variant), outcome)
        return outcome

    def run_batch(self, cases: Sequence[Case], variant: Variant) -> list[Outcome]:
        """One more trial of each case, in one run of the engine."""

        def run(missing: Sequence[Case]) -> list[Outcome]:
            assert isinstance(self.policy, BatchPolicy)
            with self._lock:
                self.engine_runs += self.policy.runs_for(missing, variant)
            return self.policy.run_batch(missing, variant)

        return self._ask(cases, variant, run)

    def _ask(self, cases: Sequence[Case], variant: Variant, run: Run) -> list[Outcome]:
        def counted(missing: Sequence[Case]) -> Sequence[Outcome]:
            with self._lock:
                self.count += len(missing)
                self.cached -= len(missing)
            return run(missing)

        with self._lock:
            self.asked += len(cases)
            self.cached += len(cases)
        return self.cache.outcomes(cases, variant, counted) if self.cache else list(counted(cases))

    def afresh(self) -> "Trials":
        """Of the same policy, with no outcome remembered and no cache."""
        return Trials(self.rules, self.policy, self._executor, self._progress)

    def start_over_plainly(self) -> None:
        """Forgets every outcome, and runs none warm from now on."""
        self.warm, self.watching, self.usual_marks, self.asked = False, True, None, 0
        self._outcomes.clear()
        self._alone.clear()
        self.ran_warm.clear()
        if self.cache:
            self.cache.start_over()

    def unmasked(self, outcome: Outcome) -> Outcome:
        """A crash, where the program only answered because it caught its own exception."""
        for mark in sorted(outcome.marks & self._handlers.keys()) if isinstance(outcome, Scored) else ():
            place, guards_decision = self._handlers[mark]
            if guards_decision or (self.usual_marks is not None and mark not in self.usual_marks):
                return Unscored("crash", f"raised an exception, which the handler at {place} hid")
        return outcome

    def again(self, case: Case, removed: Iterable[Rule] = ()) -> Outcome:
        outcome = self.run(case, Variant(frozenset(removed), watch_handlers=self.watching))
        if isinstance(outcome, Scored):
            self.marks_met.update(outcome.marks)
        return self.unmasked(outcome)

    def without(self, case: Case, removed: Iterable[Rule]) -> Outcome:
        """Runs the trial unless it has been run. One case's trials belong to one thread at a time."""
        key = (case.id, frozenset(removed))
        if key not in self._outcomes:
            self.overrule(case, key[1], self.again(case, key[1]))
        return self._outcomes[key]

    def known(self, case: Case, rule: Rule) -> Outcome | None:
        outcomes = self._alone.get(rule)
        return outcomes.get(case.id) if outcomes else None

    def known_of(self, rule: Rule, cases: Iterable[Case]) -> list[tuple[Case, Outcome]]:
        """Those of the cases that have been run without this rule alone, in the order given."""
        outcomes = self._alone.get(rule)
        return [(case, outcomes[case.id]) for case in cases if case.id in outcomes] if outcomes else []

    def overrule(self, case: Case, removed: Collection[Rule], outcome: Outcome) -> None:
        self._outcomes[case.id, frozenset(removed)] = outcome
        if len(removed) == 1:
            [rule] = removed
            self._alone.setdefault(rule, {})[case.id] = outcome

    def each(self, stage: str, work: Callable[[T], R], items: Sequence[T]) -> list[R]:
        """`work` on every item, in parallel. Results come in the order of the items."""

        def step(item: T) -> R:
            result = work(item)
            self._progress.advance()
            return result

        if items:
            self._progress.begin(self.name, stage, len(items))
        futures = [self._executor.submit(step, item) for item in items]
        try:
            # To wake for each result would take this thread's turn from those that work.
            wait(futures, return_when=FIRST_EXCEPTION)
            return [future.result() for future in futures]
        finally:
            for future in futures:
                future.cancel()


@lru_cache(256)
def _warm(variant: Variant) -> Variant:
    return replace(variant, warm=True)


def effort_of(all_trials: Sequence[Trials]) -> Effort:
    return Effort(
        sum(trials.count for trials in all_trials),
        sum(trials.cached for trials in all_trials),
        sum(trials.engine_runs for trials in all_trials),
    )


def check_jobs(jobs: int | None) -> None:
    if jobs is not None and jobs < 1:
        raise InputError(f"--jobs is {jobs}, so no trial could run. Give 1 or more.", slug="usage")


def cores() -> int | None:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()


@contextmanager
def open_trials(
    project: Project,
    policies: Sequence[PolicyRules],
    jobs: int | None,
    progress: Progress | None,
    *,
    make: MakePolicy = make_policy,
    cache: CacheUse | None = None,
) -> Iterator[list[Trials]]:
    check_jobs(jobs)
    is_sandboxed = {one.config.name: project.config.sandbox or one.config.sandbox for one in policies}
    opened: dict[str, Trials] = {}
    with ExitStack() as stack:
        executor = ThreadPoolExecutor(jobs or cores())
        # The two sorts share no copy, or a plain trial could run what a sandboxed one has left there.
        sorts = {
            sandboxed: [one for one in policies if is_sandboxed[one.config.name] == sandboxed]
            for sandboxed in sorted(set(is_sandboxed.values()), reverse=True)
        }
        workspaces = [stack.enter_context(_workspace_for(project, sorts[key], key)) for key in sorts]
        caches = [stack.enter_context(open_cache(project, workspace, cache)) for workspace in workspaces]
        stack.callback(_stop, workspaces, executor)
        for members, workspace, cache_of in zip(sorts.values(), workspaces, caches, strict=True):
            made = [(rules, make(rules, workspace, project.placeholders)) for rules in members]
            for pair in made:
                trials = Trials(*pair, executor, progress or Silent(), cache_of(*pair), workspace)
                opened[trials.name] = trials
        yield [opened[one.config.name] for one in policies]


def _stop(workspaces: Iterable[Workspace], executor: Executor) -> None:
    with uninterrupted():
        for workspace in workspaces:
            workspace.runner.stop()
        executor.shutdown(cancel_futures=True)


def _workspace_for(
    project: Project, policies: Sequence[PolicyRules], sandboxed: bool
) -> AbstractContextManager[Workspace]:
    under_test = {file.path for policy in policies for file in (*policy.files, *policy.programs)}
    commands = [policy.config.run or policy.config.settings or "" for policy in policies]
    return open_workspace(project.root, under_test, project.config.copy.skip, commands, sandboxed)
