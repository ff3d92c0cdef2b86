"""Exact ablation: each rule of each policy, taken out and tried on its cases."""

from dataclasses import replace
from os import PathLike
from typing import get_args

from rulerent.core.errors import InputError
from rulerent.core.record import Sweep
from rulerent.experiments.assignment import assignments_of
from rulerent.experiments.cache.use import CacheUse
from rulerent.experiments.conclusion import conclude
from rulerent.experiments.edits import EditWatch, edit_warnings
from rulerent.experiments.progress import Progress
from rulerent.experiments.sweeper import Sweeper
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
    since: str | None = None,
    cluster: str | None = None,
) -> Sweep:
    """Gives a verdict for every rule, or for the one named. With `parts`, for their alternatives too.

    The default use of the cache is the one that a gate needs: the baseline runs afresh.
    """
    if rule is not None and since is not None:
        raise InputError("--rule and --since each choose the rules to sweep. Leave one out.", slug="usage")
    if cache not in get_args(CacheUse):
        raise InputError(f"cache is {cache!r}. Choose from {', '.join(get_args(CacheUse))}.", slug="usage")
    watch, opened = EditWatch(), Project(project)
    assignments = assignments_of(opened, rule=rule, policy=policy, exhaustive=exhaustive)
    sweeper = Sweeper(opened, jobs, progress, cluster)
    if since is None:
        swept, scope = sweeper.sweep(assignments, cache, parts), None
    else:
        from rulerent.experiments.since.run import sweep_since

        swept, scope = sweep_since(sweeper, assignments, since, cache, parts)
    sweep = conclude(opened.root, swept, exhaustive=exhaustive, effort=sweeper.effort)
    edited = watch.edited_of(opened, (one.policy for one in assignments))
    return replace(sweep, since=scope, edited=edited, warnings=(*sweep.warnings, *edit_warnings(edited)))
