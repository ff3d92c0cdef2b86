"""Exact ablation: each rule of each policy, taken out and tried on its cases."""

from os import PathLike

from rulerent.core.record import Sweep
from rulerent.experiments.assignment import Assignment, assignments_of
from rulerent.experiments.cache.sweeps import dropping_faults, remembered, settled
from rulerent.experiments.cache.use import CacheUse
from rulerent.experiments.conclusion import Swept, conclude
from rulerent.experiments.observations import Observations
from rulerent.experiments.progress import Progress
from rulerent.experiments.trials import Trials, effort_of, open_trials
from rulerent.experiments.verdicts import judge
from rulerent.project.project import Project


def ablate(
    project: str | PathLike[str] = ".",
    *,
    rule: str | None = None,
    policy: str | None = None,
    exhaustive: bool = False,
    parts: bool = False,
    jobs: int | None = None,
    progress: Progress | None = None,
    cache: CacheUse = "verify",
) -> Sweep:
    """Gives a verdict for every rule, or for the one named. With `parts`, for their alternatives too.

    The default use of the cache is the one that a gate needs: the baseline runs afresh.
    """
    opened = Project(project)
    assignments = assignments_of(opened, rule=rule, policy=policy, exhaustive=exhaustive)
    sweep_one = _sweep_with_parts if parts else _sweep
    with open_trials(opened, [one.policy for one in assignments], jobs, progress, cache=cache) as all_trials:
        swept = list(map(sweep_one, all_trials, assignments))
    return conclude(opened.root, swept, exhaustive=exhaustive, effort=effort_of(all_trials))


def _sweep(trials: Trials, assignment: Assignment) -> Swept:
    seen = remembered(trials, assignment, lambda: _observe(trials, assignment))
    return Swept(assignment, seen, judge(assignment, seen))


def _observe(trials: Trials, assignment: Assignment) -> Observations:
    # A rerun that the cache answers does without the search, which is slow to import.
    from rulerent.experiments.methods import observe

    return observe(trials, assignment)


def _sweep_with_parts(trials: Trials, assignment: Assignment) -> Swept:
    from rulerent.experiments.methods import faithful_evidence
    from rulerent.experiments.parts.sweep import patterns_of, with_parts, with_parts_not_run

    patterns = patterns_of(trials, assignment.wanted)
    if not assignment.cases or not patterns:
        whole = _sweep(trials, assignment)
        results = [with_parts_not_run(one, patterns, "its policy has no corpus") for one in whole.results]
        return Swept(assignment, whole.seen, results)
    with dropping_faults(trials):
        evidence = faithful_evidence(trials, assignment)
    # Parts come last, so that their trials change nothing that is said of whole rules.
    seen = evidence.observations(assignment.wanted)
    results = judge(assignment, seen)
    if assignment.single and not evidence.overlaps:
        # A rule that loses a case needs no partners for its own verdict, but its parts do.
        evidence = evidence.with_overlaps()
    results = with_parts(results, patterns, evidence, assignment.placeholders, assignment.exhaustive)
    return Swept(assignment, settled(trials, seen), results)
