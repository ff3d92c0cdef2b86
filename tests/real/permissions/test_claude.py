"""The model against the real Claude Code, on freshly generated settings and calls.

RULERENT_SEED repeats a run, and RULERENT_SESSIONS makes it longer.
"""

import json
import os
from collections import Counter
from random import Random

import pytest
from real.agents.worktrees import make_worktree
from real.permissions.claude_grammar import Grammar
from real.permissions.claude_stage import ClaudeStage, Setup

from rulerent.agents.claude.permissions import Permissions
from rulerent.agents.claude.scopes import read_settings

CALLS_A_SESSION = 40
SESSIONS = int(os.environ.get("RULERENT_SESSIONS", "30"))


@pytest.fixture
def seed() -> int:
    chosen = int(os.environ.get("RULERENT_SEED") or Random().randrange(10**9))
    print(f"RULERENT_SEED={chosen}")
    return chosen


def model_of(stage: ClaudeStage) -> Permissions:
    return Permissions(stage.launch, read_settings(stage.launch, flag=stage.flag), mode=stage.setup.mode)


def bash(command: str) -> tuple[str, dict]:
    return "Bash", {"command": command}


def test_the_stage_runs_no_scripted_command(tmp_path):
    stage = ClaudeStage(tmp_path, Setup({"project": {"permissions": {"allow": ["Bash"]}}}))

    (answer,) = stage.answers([bash("echo x > made.txt")])

    assert answer.decision == "allow"
    assert not (stage.project / "made.txt").exists()


def test_no_decision_is_wrong(seed, tmp_path):
    counts, wrong = Counter(), []
    for number in range(SESSIONS):
        setup, calls = Grammar(f"{seed}-{number}").batch(CALLS_A_SESSION)
        stage = ClaudeStage(tmp_path / str(number), setup)
        answers, model = stage.answers(calls), model_of(stage)
        for (tool, fields), answer in zip(calls, answers, strict=True):
            if answer.decision == "invalid":
                continue
            ruling = model.decide(tool, stage.filled(fields))
            counts.update(["cases", ruling.decision])
            if ruling.decision not in (answer.decision, "unknown"):
                wrong.append(f"{tool} {fields}\n  real: {answer}\n  model: {ruling}\n  {setup}")

    print(f"{len(wrong)} wrong of {dict(counts)}")
    assert not wrong, "\n".join(wrong)
    assert counts["cases"] > SESSIONS * CALLS_A_SESSION / 2
    assert counts["unknown"] < counts["cases"] / 5


@pytest.mark.parametrize("list_name", ["deny", "ask"])
def test_a_rule_for_a_pipeline_yields_where_every_command_is_allowed(list_name, tmp_path):
    rules = {"allow": ["Bash(foo *)", "Bash(bar)"], list_name: ["Bash(* | *)", "Bash(foo b | bar)"]}
    stage = ClaudeStage(tmp_path, Setup({"project": {"permissions": rules}}))
    calls = [bash(line) for line in ("foo a | bar", "ls | head", "foo a | baz", "foo b | bar")]

    real = [answer.decision for answer in stage.answers(calls)]

    assert real == [model_of(stage).decide(*call).decision for call in calls]
    assert real == ["allow", "allow", list_name, "deny" if list_name == "deny" else "allow"]


def test_no_condition_is_judged_wrongly(seed, tmp_path):
    counts, wrong = Counter(), []
    for number in range(max(1, SESSIONS // 8)):
        conditions, calls = Grammar(f"{seed}-if-{number}").conditions(CALLS_A_SESSION)
        hooks = [
            {"type": "command", "command": f"stage-hook {n}", "if": rule} for n, rule in enumerate(conditions)
        ]
        hooks.append({"type": "command", "command": "stage-hook 9"})
        stage = ClaudeStage(
            tmp_path / str(number), Setup({"project": {"hooks": {"PreToolUse": [{"hooks": hooks}]}}})
        )
        stage.answers(calls)
        runs, model = stage.hook_runs(), model_of(stage)
        reached = [(f"call_{n}", *call) for n, call in enumerate(calls) if ("9", f"call_{n}") in runs]
        for call_id, tool, fields in reached:
            for n, rule in enumerate(conditions):
                holds = model.condition_holds(stage.filled(rule), tool, stage.filled(fields))
                counts[holds] += 1
                if holds not in ((str(n), call_id) in runs, None):
                    wrong.append(f"{rule!r} on {tool} {fields}: the model says {holds}")

    print(f"{len(wrong)} wrong of {dict(counts)}")
    assert not wrong, "\n".join(wrong)
    assert counts[False] > counts[None]


DENY = {"permissions": {"deny": ["Bash(ls *)"]}}
TEXT = json.dumps(DENY)
FILES = {
    "bom": TEXT.encode("utf-8-sig"),
    "utf-16-le": b"\xff\xfe" + TEXT.encode("utf-16-le"),
    "utf-16-be": b"\xfe\xff" + TEXT.encode("utf-16-be"),
    "comment": f"// x\n{TEXT}".encode(),
    "trailing-comma": f"{TEXT[:-1]},}}".encode(),
    "key-twice": f'{TEXT[:-1]}, "permissions": {{}}}}'.encode(),
    "latin-1": TEXT[:-1].encode() + b', "x": "\xe9"}',
    "just-small-enough": TEXT.ljust(2 * 1024 * 1024).encode(),
    "too-large": TEXT.ljust(2 * 1024 * 1024 + 1).encode(),
    "model-number": DENY | {"model": 5},
    "env-number": DENY | {"env": {"A": 1}},
    "attribution-false": DENY | {"attribution": False},
    "attribution-pr": DENY | {"attribution": {"pr": False}},
    "unknown-key": DENY | {"note": 5},
    "hooks-number": DENY | {"hooks": 5},
    "flat-hook": DENY | {"hooks": {"PreToolUse": [{"matcher": "Bash", "command": "x"}]}},
    "matcher-alone": DENY | {"hooks": {"PreToolUse": [{"matcher": "Bash"}]}},
    "null-matcher": DENY | {"hooks": {"PreToolUse": [{"matcher": None, "hooks": []}]}},
    "null-event": DENY | {"hooks": {"PreToolUse": None}},
    "zero-timeout": DENY
    | {"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "x", "timeout": 0}]}]}},
    "bad-stop-hook": DENY | {"hooks": {"Stop": [{"hooks": [{"type": "x"}]}]}},
    "bad-mode": {"permissions": DENY["permissions"] | {"defaultMode": "x"}},
}


@pytest.mark.parametrize("name", FILES)
def test_a_file_is_discarded_when_the_model_says_so(name, tmp_path):
    stage = ClaudeStage(tmp_path, Setup({"project": FILES[name]}))

    (answer,) = stage.answers([bash("ls")])

    assert model_of(stage).decide(*bash("ls")).decision == answer.decision


@pytest.mark.parametrize("vouched_for", [(), ("main",), ("project",), ("main", "project")])
def test_a_linked_worktree_is_trusted_when_the_model_says_so(vouched_for, tmp_path):
    stage = ClaudeStage(tmp_path, Setup({"project": {"permissions": {"allow": ["Bash(foo *)"]}}}))
    make_worktree(stage.project, of=stage.root / "main")
    projects = {str(stage.root / name): {"hasTrustDialogAccepted": True} for name in vouched_for}
    stage.write("home/.claude.json", json.dumps({"projects": projects}))

    (answer,) = stage.answers([bash("foo a")])

    assert model_of(stage).decide(*bash("foo a")).decision == answer.decision


@pytest.mark.parametrize("cwd", ["project", "project/sub"])
def test_a_linked_worktree_has_the_settings_that_the_model_says(cwd, tmp_path):
    places = [
        f"{folder}/.claude/{name}.json"
        for folder in ("main", "project", "project/sub")
        for name in ("settings", "settings.local")
    ]
    files = {place: {"permissions": {"deny": [f"Bash(foo {n})"]}} for n, place in enumerate(places)}
    stage = ClaudeStage(tmp_path, Setup(files, cwd=cwd))
    make_worktree(stage.project, of=stage.root / "main")
    calls = [bash(f"foo {number}") for number in range(len(places))]

    seen = [answer.decision for answer in stage.answers(calls)]

    assert [model_of(stage).decide(*call).decision for call in calls] == seen
    assert set(seen) == {"ask", "deny"}


def test_a_path_in_the_main_checkouts_local_file_starts_where_the_model_says(tmp_path):
    local = {"permissions": {"deny": ["Read(/a.txt)", "Read(./b.md)"], "allow": ["Bash(foo *)"]}}
    stage = ClaudeStage(tmp_path, Setup({"main/.claude/settings.local.json": local}))
    make_worktree(stage.project, of=stage.root / "main")
    files = [stage.write(f"{top}/{name}", "x") for top in ("main", "project") for name in ("a.txt", "b.md")]
    calls = [*(("Read", {"file_path": str(file)}) for file in files), bash("foo a")]

    seen = [answer.decision for answer in stage.answers(calls)]

    assert [model_of(stage).decide(*call).decision for call in calls] == seen
    assert "deny" in seen
