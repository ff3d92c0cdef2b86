"""Carries out assignments, and adds up what they took."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from rulerent.core.record import Effort
from rulerent.experiments.assignment import Assignment
from rulerent.experiments.cache.sweeps import dropping_faults, remembered, settled
from rulerent.experiments.cache.use import CacheUse
from rulerent.experiments.cluster.opening import open_trials_on
from rulerent.experiments.conclusion import Swept
from rulerent.experiments.observations import Observations
from rulerent.experiments.progress import Progress
from rulerent.experiments.trials import Trials, effort_of
from rulerent.experiments.verdicts import judge
from rulerent.project.project import Project


@dataclass
class Sweeper:
    project: Project
    jobs: int | None
    progress: Progress | None
    cluster: str | None = None
    used: list[Trials] = field(default_factory=list)

    @property
    def effort(self) -> Effort:
        return effort_of(self.used)

    def sweep(
        self, assignments: Sequence[Assignment], cache: CacheUse | None, parts: bool = False
    ) -> list[Swept]:
        policies = [one.policy for one in assignments]
        with open_trials_on(
            self.cluster, self.project, policies, self.jobs, self.progress, cache=cache
        ) as opened:
            self.used += opened
            return list(map(_sweep_with_parts if parts else _sweep, opened, assignments))


def _sweep(trials: Trials, assignment: Assignment) -> Swept:
    seen = remembered(trials, assignment, lambda: _observe(trials, assignment))
    return Swept(assignment, seen, judge(assignment, seen))


def _observe(trials: Trials, assignment: Assignment) -> Observations:
    # A rerun that the cache answers does without the search, which is slow to import.
    from rulerent.experiments.methods import observe

    return observe(trials, assignment)


def _sweep_with_parts(trials: Trials, assignment: Assignment) -> Swept:
    from rulerent.experiments.methods import faithful_evidence, observations_of
    from rulerent.experiments.parts.sweep import patterns_of, with_parts, with_parts_not_run

    if trials.rules.config.kind == "scanner":
        warning = f"Policy {trials.name!r} is a scanner, so its rules are swept whole, and not in parts."
        return _sweep(trials, replace(assignment, warnings=[*assignment.warnings, warning]))
    patterns = patterns_of(trials, assignment.wanted)
    if not assignment.cases or not patterns:
        whole = _sweep(trials, assignment)
        results = [with_parts_not_run(one, patterns, "its policy has no corpus") for one in whole.results]
        return Swept(assignment, whole.seen, results)
    with dropping_faults(trials):
        evidence = faithful_evidence(trials, assignment)
    # Parts come last, so that their trials change nothing that is said of whole rules.
    seen = observations_of(evidence, assignment)
    results = judge(assignment, seen)
    if assignment.is_narrow and not evidence.overlaps:
        # A rule that loses a case needs no partners for its own verdict, but its parts do.
        evidence = evidence.with_overlaps()
    results = with_parts(results, patterns, evidence, assignment.placeholders, assignment.exhaustive)
    return Swept(assignment, settled(trials, seen), results)
