"""Makes one sweep of its shards. It runs nothing."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path

from rulerent.core.errors import InputError, MeasurementError
from rulerent.core.record import Effort, Sweep
from rulerent.experiments.assignment import Assignment, assignments_of
from rulerent.experiments.conclusion import Swept, conclude
from rulerent.experiments.observations import Observations
from rulerent.experiments.shards.files import read_shards
from rulerent.experiments.shards.joining import joined
from rulerent.experiments.shards.plan import differences, plan_of
from rulerent.experiments.shards.record import Options, Shard
from rulerent.experiments.shards.shares import Shares, deal
from rulerent.experiments.verdicts import judge
from rulerent.project.project import Project

_SHOWN = 10


def merge(project: str | PathLike[str] = ".", *, shards: Sequence[str | PathLike[str]] = ()) -> Sweep:
    """`shards` are files, or folders that hold them. Without any, those in the project's `.rulerent/`."""
    opened = Project(project)
    named = read_shards(opened.root, [Path(one) for one in shards])
    _require_one_plan(named)
    _require_each_once(named)
    ordered = sorted((shard for _, shard in named), key=lambda shard: shard.index)
    first, options = ordered[0], ordered[0].options
    assignments = assignments_of(
        opened, rule=options.rule, policy=options.policy, exhaustive=options.exhaustive
    )
    if changed := differences(first.plan, plan_of(opened, assignments)):
        raise InputError(
            f"The shards do not fit this project as it stands: they differ from it in {changed}. So nothing "
            "was merged. Merge in a checkout of the commit that they ran on, or run them again.",
            slug="stale-shards",
        )
    swept = []
    for assignment, shares in zip(assignments, deal(assignments, first.count), strict=True):
        seen = _observations(assignment, shares, ordered)
        swept.append(Swept(assignment, seen, judge(assignment, seen)))
    effort = Effort(*(sum(getattr(shard, name) for shard in ordered) for name in Effort._fields))
    return conclude(opened.root, swept, exhaustive=options.exhaustive, effort=effort)


def _require_one_plan(named: Sequence[tuple[str, Shard]]) -> None:
    first_name, first = named[0]
    for name, shard in named[1:]:
        if changed := differences(_whole_plan(first), _whole_plan(shard)):
            raise InputError(
                f"{first_name} and {name} are shards of different plans: they differ in {changed}. So "
                "nothing was merged. Run every shard on one commit, with the same flags.",
                slug="different-plans",
            )


def _whole_plan(shard: Shard) -> dict[str, str]:
    flags = {f"--{name}": repr(getattr(shard.options, name)) for name in Options.__struct_fields__}
    return {"the number of shards": str(shard.count), **flags, **shard.plan}


def _require_each_once(named: Sequence[tuple[str, Shard]]) -> None:
    count = named[0][1].count
    names: dict[int, str] = {}
    for name, shard in named:
        if shard.index in names:
            raise InputError(
                f"Shard {shard.index}/{count} is given twice, as {names[shard.index]} and {name}, so nothing "
                "was merged. Give each shard once.",
                slug="repeated-shard",
            )
        names[shard.index] = name
    if missing := [f"{index}/{count}" for index in range(1, count + 1) if index not in names]:
        listed = ", ".join(missing[:_SHOWN]) + (", …" if len(missing) > _SHOWN else "")
        raise InputError(
            f"Missing: shard {listed}. A rule's only case may be there, so nothing was merged. Add what "
            f"`rulerent ablate --shard {missing[0]}` wrote.",
            slug="missing-shard",
        )


def _observations(assignment: Assignment, shares: Shares, shards: Sequence[Shard]) -> Observations:
    try:
        busy = [(shard, share) for shard, share in zip(shards, shares, strict=True) if share is not None]
        works = [(shard.work[assignment.name], share) for shard, share in busy]
        seen = joined(assignment, [(one, share) for work, share in works for one in work.sightings])
    except (LookupError, ValueError):
        raise InputError(
            f"What the shards hold of policy {assignment.name!r} does not fit its rules and cases, so "
            "nothing was merged. Run them again.",
            slug="bad-shard",
        ) from None
    _require_agreement(assignment.name, seen, [shard for shard, _ in busy])
    return seen


def _require_agreement(policy: str, seen: Observations, shards: Sequence[Shard]) -> None:
    flaky = {case.id for case, why in seen.baseline.left_out if why.reason == "flaky"}
    first = shards[0]
    for shard in shards[1:]:
        for case, usual in first.work[policy].samples.items():
            got = shard.work[policy].samples.get(case, usual)
            if got != usual and case not in flaky:
                raise MeasurementError(
                    f"Policy {policy!r} answers case {case} with {usual} in shard {first.index} and with "
                    f"{got} in shard {shard.index}, so nothing was merged. Give every machine the same "
                    "tools. If they have them, the policy is flaky.",
                    slug="machines-differ",
                )
