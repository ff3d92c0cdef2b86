"""The commands that build on a sweep, on a list of patterns."""

import json

import pytest
from pruning import applied, ids, reasons

from rulerent import prune


def listed(project, name, content, **keys):
    project.write(name, content)
    return project.policy(kind="patterns", files=[name], **keys)


@pytest.mark.parametrize(
    ("name", "content", "keys"),
    [
        ("deny.txt", "tools|(wipe|curl|idle) now\nnet|curl\n", {"named": True, "dialect": "posix"}),
        ("deny.yml", "- {id: tools, regex: '(wipe|curl|idle) now'}\n- {id: net, regex: curl}\n", {}),
        ("two.json", '[{"id": "tools", "patterns": ["x", "(wipe|curl|idle) now"]}, "curl"]', {}),
        ("deny.py", 'DENY = {"tools": "(wipe|curl|idle) now", "net": r"\\bcurl"}\n', {}),
    ],
)
def test_parts(project, name, content, keys):
    listed(project, name, content, **keys).cases(flag=["wipe now", "curl now"])
    run = project.ablate("--parts")
    parts = [(part["text"], part["verdict"], part["reason"]) for part in run.rules["tools"]["parts"]]
    assert parts == [
        ("wipe", "load-bearing", None),
        ("curl", "unmeasured", "redundant"),
        ("idle", "unmeasured", "no-case"),
    ]
    assert run.verdicts == project.ablate().verdicts


def test_the_parts_of_a_refused_pattern_are_not_run(project):
    listed(project, "deny.txt", "(a|b)(\n[[:space:]](c|d)ead\nwipe\n").cases(flag=["wipe"])
    run = project.ablate("--parts")
    assert list(run.verdicts.values()) == ["unmeasured/dead", "inconclusive/no-parse", "load-bearing"]
    assert {part["verdict"] for rule in run.rules.values() for part in rule["parts"]} == {None}


def test_suggested_cases_make_their_rules_load_bearing(project):
    content = json.dumps({"deny": ["wipe", r"tok_[a-f]{8}", "(open"], "allow": ["--dry-run"]})
    listed(project, "list.json", content, allow=["allow"]).cases(flag=["wipe"])
    found = project.run("cases", "suggest", "--json").json
    assert "likely-dead" in json.dumps(found)
    rows = map(json.loads, (project.root / "suggested-cases.jsonl").read_text().splitlines())
    with (project.root / "cases.jsonl").open("a") as file:
        file.writelines(json.dumps({"input": row["input"], "label": row["label"]}) + "\n" for row in rows)
    assert sorted(project.ablate().verdicts.values()) == [*["load-bearing"] * 3, "unmeasured/dead"]


def test_prune_cuts_only_what_is_shown_to_be_spare(project):
    rules = [{"id": "wide", "regex": "wipe"}, {"id": "narrow", "regex": "wipe all"}]
    rules += [{"id": "noisy", "regex": "noisy|wipe x"}]
    rules += [{"id": "guarded", "regex": "loud|wipe x", "entropy": 4}]
    listed(project, "list.json", json.dumps(rules, indent=1)).cases(
        flag=["wipe all", "wipe x"], ok=["noisy", "loud"]
    )
    project.ablate()
    pruning = prune(project.root, include=["broken", "redundant"])
    assert sorted(ids(pruning.removed)) == ["narrow", "noisy"]
    assert "not applied" in reasons(pruning.held_back)["guarded"]
    applied(project, pruning)
    assert project.ablate().verdicts == {"wide": "load-bearing", "guarded": "broken"}


def test_gate_and_report(project):
    listed(project, "deny.txt", "wipe\n").cases(flag=["wipe"])
    assert project.run("gate", "--record").status == 0
    assert project.run("gate").status == 0
    project.write("deny.txt", "wipe\nidle\n")
    run = project.run("gate")
    assert (run.status, "idle" in run.stdout) == (1, True)
    assert "load-bearing" in project.run("report", "--json").stdout
