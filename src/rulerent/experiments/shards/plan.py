"""All that a sweep's result depends on. Nothing in it tells one machine or checkout from another."""

import hashlib
from collections.abc import Mapping, Sequence

import msgspec

from rulerent.core.counting import few
from rulerent.core.digest import digest
from rulerent.experiments.assignment import Assignment
from rulerent.experiments.shards.helpers import helper_digests
from rulerent.project.project import Project
from rulerent.store.release import release_digest

_SHOWN = 3


def plan_of(project: Project, assignments: Sequence[Assignment]) -> dict[str, str]:
    plan = {
        "the release of rulerent": release_digest(),
        "the list of policies": digest([one.name for one in assignments]),
        "[placeholders]": digest(project.config.placeholders),
        "[copy]": digest(msgspec.to_builtins(project.config.copy)),
    }
    for one in assignments:
        plan[f"the settings of policy {one.name!r}"] = digest(msgspec.to_builtins(one.policy.config))
        plan[f"the cases of policy {one.name!r}"] = digest(
            [(case.id, case.input, case.branch) for case in one.cases]
        )
        plan[f"the labels of policy {one.name!r}"] = digest([case.label for case in one.cases])
        for file in (*one.policy.files, *one.policy.programs):
            plan[file.path] = hashlib.sha256(file.content).hexdigest()
    plan = helper_digests(project, [one.policy for one in assignments]) | plan
    return {name: value[:16] for name, value in plan.items()}


def differences(one: Mapping[str, str], other: Mapping[str, str]) -> str | None:
    names = [name for name in {**one, **other} if one.get(name) != other.get(name)]
    return few(names, _SHOWN) or None
