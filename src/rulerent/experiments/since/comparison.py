"""What has changed in a policy's rules and cases."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

import msgspec

from rulerent.core.case import Case
from rulerent.core.errors import InputError
from rulerent.core.rule import Rule
from rulerent.experiments.assignment import Assignment, assignments_of
from rulerent.experiments.cache.keys import case_key, settings_of
from rulerent.experiments.since.changes import Changes
from rulerent.experiments.since.frames import frames_of
from rulerent.project.project import Project
from rulerent.project.root import CONFIG_NAME
from rulerent.project.rules import PolicyRules
from rulerent.workspace.git import GitError
from rulerent.workspace.temporary import temporary_folder


class Unbounded(Exception):
    """Any rule of the policy may be affected. Its text says why."""


@dataclass(frozen=True)
class Difference:
    """An edited rule or case counts as one removed and one added."""

    added_rules: Sequence[Rule] = ()
    removed_rules: Sequence[Rule] = ()
    added_cases: Sequence[Case] = ()
    removed_cases: Sequence[Case] = ()
    earlier: PolicyRules | None = None
    """The policy that held the removed rules."""


def files_of(project: Project, policy: PolicyRules) -> set[str]:
    """Those that hold its rules, its settings and its cases."""
    return {CONFIG_NAME, *_code(policy), *project.corpus_files(policy.config)}


def compare(project: Project, now: Assignment, changes: Changes) -> Difference:
    config = now.policy.config
    inside = files_of(project, now.policy)
    if outside := [path for path in inside if Path(path).is_absolute()]:
        raise Unbounded(f"{min(outside)} lies outside the project")
    if gone := [path for path in changes.deleted if _may_name(path, (*config.files, *config.corpus))]:
        raise Unbounded(f"{min(gone)} is deleted")
    held = changes.held_then(inside)
    if unknown := inside - held - changes.added:
        raise Unbounded(f"git does not track {min(unknown)}")
    if inside.isdisjoint(changes.paths):
        return Difference()

    then = _as_it_was(project, now, changes, held)
    added, removed = _only_in(now.policy, then.policy), _only_in(then.policy, now.policy)
    before, after = frames_of(then.policy, removed), frames_of(now.policy, added)
    if edited := [path for path in {*before, *after} if before.get(path, []) != after.get(path, [])]:
        raise Unbounded(f"{min(edited)} has changed outside its rules")
    new, dropped = _lacking(now.cases, then.cases), _lacking(then.cases, now.cases)
    return Difference(added, removed, new, dropped, then.policy)


def _code(policy: PolicyRules) -> list[str]:
    return [file.path for file in (*policy.files, *policy.programs)]


def _may_name(path: str, entries: Collection[str]) -> bool:
    patterns = (
        entry.partition("#")[0].removeprefix("./").replace("**/", "").rstrip("/") for entry in entries
    )
    return any(fnmatch(path, pattern) or fnmatch(path, f"{pattern}/*") for pattern in patterns)


def _as_it_was(project: Project, now: Assignment, changes: Changes, paths: set[str]) -> Assignment:
    if CONFIG_NAME not in paths:
        raise Unbounded("it is new")
    with temporary_folder() as folder:
        try:
            for path in paths:
                (folder / path).parent.mkdir(parents=True, exist_ok=True)
                (folder / path).write_bytes(changes.content_then(path))
            earlier = Project(folder)
            [then] = assignments_of(earlier, policy=now.name)
        except (InputError, GitError):
            raise Unbounded("it is new, or was read from other files") from None
    shared = (msgspec.structs.replace(one.config, policy=[], keep=[], prose={}) for one in (earlier, project))
    if settings_of(then.policy.config) != settings_of(now.policy.config) or next(shared) != next(shared):
        raise Unbounded(f"its settings in {CONFIG_NAME} have changed")
    return then


def _only_in(one: PolicyRules, other: PolicyRules) -> list[Rule]:
    def identity(rule: Rule) -> object:
        return rule.file, rule.scopes, tuple(rule.text.splitlines())

    spare = Counter(map(identity, other.rules))
    found = []
    for rule in one.rules:
        spare[identity(rule)] -= 1
        if spare[identity(rule)] < 0:
            found.append(rule)
    return found


def _lacking(cases: Sequence[Case], others: Sequence[Case]) -> list[Case]:
    def identity(case: Case) -> object:
        return case_key(case), case.label, case.strict_allow

    known = set(map(identity, others))
    return [case for case in cases if identity(case) not in known]
