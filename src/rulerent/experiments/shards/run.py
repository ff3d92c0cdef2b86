"""Runs one shard of a sweep."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from rulerent.core.errors import InputError
from rulerent.experiments.assignment import assignments_of
from rulerent.experiments.cache.use import CacheUse
from rulerent.experiments.cluster.opening import open_trials_on
from rulerent.experiments.progress import Progress
from rulerent.experiments.shards.files import cleared_place, write_shard
from rulerent.experiments.shards.observing import observe_share
from rulerent.experiments.shards.plan import plan_of
from rulerent.experiments.shards.record import Options, Shard
from rulerent.experiments.shards.shares import deal
from rulerent.experiments.trials import effort_of
from rulerent.project.project import Project

MOST_SHARDS = 10_000


@dataclass(frozen=True)
class ShardRun:
    shard: Shard
    path: Path
    cases: int
    all_cases: int


def ablate_shard(
    project: str | PathLike[str] = ".",
    *,
    shard: tuple[int, int],
    output: str | PathLike[str] | None = None,
    rule: str | None = None,
    policy: str | None = None,
    exhaustive: bool = False,
    jobs: int | None = None,
    progress: Progress | None = None,
    cluster: str | None = None,
    cache: CacheUse = "verify",
) -> ShardRun:
    """Observes the Kth of N shares, and writes it for `merge`. It gives no verdict and keeps no receipt."""
    index, count = shard
    if not 1 <= index <= count <= MOST_SHARDS:
        message = (
            f"There is no shard {index}/{count}. Give K/N, with K from 1 to N and N up to {MOST_SHARDS}."
        )
        raise InputError(message, slug="usage")
    opened = Project(project)
    path = cleared_place(opened.root, None if output is None else Path(output), index, count)
    assignments = assignments_of(opened, rule=rule, policy=policy, exhaustive=exhaustive)
    plan = plan_of(opened, assignments)
    mine = [
        (assignment, share)
        for assignment, shares in zip(assignments, deal(assignments, count), strict=True)
        if (share := shares[index - 1]) is not None
    ]
    policies = [assignment.policy for assignment, _ in mine]
    with open_trials_on(cluster, opened, policies, jobs, progress, cache=cache) as all_trials:
        work = {
            trials.name: observe_share(trials, *one) for trials, one in zip(all_trials, mine, strict=True)
        }
    options = Options(rule, policy, exhaustive)
    effort = effort_of(all_trials)
    done = Shard(index, count, options, plan, effort.trials, work, effort.cached, effort.engine_runs)
    write_shard(done, path)
    return ShardRun(
        done, path, sum(len(share) for _, share in mine), sum(len(one.cases) for one in assignments)
    )
