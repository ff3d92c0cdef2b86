"""Screening gives the verdicts of the plain loop, and both give the truth."""

import contextlib
import io
import os
import sys
from unittest import mock

from hypothesis import given, settings
from projects import Project
from sweep.generated import policies

import rulerent
from rulerent.experiments import trials
from rulerent.experiments.cache.opening import open_cache
from rulerent.workspace.process import Finished, Runner

EXAMPLES = int(os.environ.get("RULERENT_EXAMPLES", 300))


def run_in_process(self, argv, stdin, cwd, env, timeout):
    """The same variant on the same payload, without the cost of starting Python."""
    output, status = io.StringIO(), 0
    with (
        mock.patch.dict(os.environ, env),
        mock.patch.object(sys, "stdin", io.StringIO(stdin.decode())),
        contextlib.redirect_stdout(output),
    ):
        source = (cwd / "guard.py").read_text()
        if "_exit" in source:
            return Finished(97, "", "")
        try:
            exec(source, {})
        except SystemExit as stop:
            status = stop.code
    return Finished(status, output.getvalue(), "")


def no_cache(project, workspace, use):
    """So that each side runs its own trials, and none pays for a key."""
    return open_cache(project, workspace, None)


def check(policy, folder, jobs, warm):
    project = Project(folder / "project").python_hook(policy.source, head="", warm=warm)
    project.cases(
        flag=[policy.written(command) for command, wanted in policy.cases if wanted],
        ok=[policy.written(command) for command, wanted in policy.cases if not wanted],
    )
    screened, exhaustive = (
        rulerent.ablate(project.root, exhaustive=mode, jobs=jobs) for mode in (False, True)
    )
    tables = [
        [(one.rule.id, one.verdict, one.reason, one.partners, one.lost, one.gained) for one in sweep.rules]
        for sweep in (screened, exhaustive)
    ]
    assert tables[0] == tables[1], policy.source
    found = [(sorted(one.lost), sorted(one.gained)) for one in screened.rules]
    assert found == [policy.truth(rule) for rule in range(policy.rule_count)], policy.source


@settings(max_examples=10)
@given(policies)
def test_on_real_processes(tmp_path_factory, policy):
    check(policy, tmp_path_factory.mktemp("policy"), jobs=None, warm=True)


@settings(max_examples=EXAMPLES)
@given(policies)
def test_on_many_more_policies(tmp_path_factory, policy):
    with mock.patch.object(Runner, "run", run_in_process), mock.patch.object(trials, "open_cache", no_cache):
        check(policy, tmp_path_factory.mktemp("policy"), jobs=1, warm=False)


def test_a_first_match_list_of_severities_and_anchored_patterns(project):
    body = """
    TABLE = [(r"^ls\\b", "low"), (r"^git status", "low"), (r"^git\\b", "high"), (r"^rm\\b", "high")]
    for part in command.split("&&"):
        level = next((level for pattern, level in TABLE if re.match(pattern, part.strip())), None)
        if level == "high":
            sys.exit(2)
    """
    project.python_hook(body).cases(flag=["rm x", "cd a && git push"], ok=["cd a && git status", "ls"])
    assert project.ablate().verdicts == {
        "ls": "unmeasured/no-case",
        "git-status": "load-bearing",
        "git": "load-bearing",
        "rm": "load-bearing",
    }


def test_a_negative_weight_is_not_removed_along_with_those_that_it_offsets(project):
    body = """
    WEIGHTS = [("kilo", 3), ("lima", -2), ("mike", 3)]
    if sum(weight for word, weight in WEIGHTS if word in command[::-1]) >= 3:
        sys.exit(2)
    """
    project.python_hook(body).cases(flag=["olik"], ok=["olik amil"])
    assert project.ablate().rules["lima"]["lost"] == ["olik amil"]


def test_rewrites_that_no_pattern_gives_away_are_tried_one_by_one(project):
    body = """
    command = command[::-1]
    REPLACEMENTS = [("kilo", "romeo"), ("papa", "romeo")]
    for old, new in REPLACEMENTS:
        command = command.replace(old, new)
    if ("kilo" in command) != ("papa" in command):
        sys.exit(2)
    """
    project.python_hook(body, only=["REPLACEMENTS"]).cases(ok=["olik", "olik apap"])
    assert project.ablate().rules["papa"]["lost"] == ["olik apap"]
