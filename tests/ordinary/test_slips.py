"""Whatever is mistyped, the message asks whether the right word was meant."""

import json

import pytest
from ordinary.changes import corpus

CONFIG, PROBES, SETTINGS = "rulerent.toml", "probes.toml", ".claude/settings.json"


def key(line):
    return {CONFIG: ("corpus", f"{line}\ncorpus")}


def hooks(event, matcher, command="true"):
    group = {"matcher": matcher, "hooks": [{"type": "command", "command": command}]}
    return {SETTINGS: json.dumps({"hooks": {event: [group]}})}


@pytest.mark.parametrize(
    ("command", "files", "meant"),
    [
        ("bench", {CONFIG: ("corpus", "corpora")}, "`corpus`"),
        ("bench", {CONFIG: ("[[policy]]", "[[policies]]")}, "`policy`"),
        ("bench", key("Min-Recall = 90"), "`min_recall`"),
        ("bench", {CONFIG: ('"permissions"', '"permission"')}, "'permissions'"),
        ("bench", key('agent = "claude"'), "'claude-code'"),
        ("bench", key('mode = "ACCEPT_EDITS"'), "'acceptEdits'"),
        ("bench", key('only = ["denny"]'), "'deny'"),
        ("bench", {CONFIG: ("settings.json", "setting.json")}, "'.claude/settings.json'"),
        ("bench", {CONFIG: ("c.tsv", "c.csv")}, "'c.tsv'"),
        ("bench", {CONFIG: ("c.tsv", "builtin:secret")}, "'secrets'"),
        ("bench", {CONFIG: ("c.tsv", "built-in:everyday")}, "'builtin:everyday'"),
        ("bench", {CONFIG: ("c.tsv", "builtin:everyday#gti")}, "'git'"),
        ("bench", {"c.tsv": ("pass", "pas")}, "'pass'"),
        ("bench", {"c.tsv": ("ls", "@GITHUB_TOKN@")}, "'@GITHUB_TOKEN@'"),
        ("bench", corpus("c.jsonll", ""), "'.jsonl'"),
        ("bench", corpus("c.jsonl", '{"input": "ls", "lable": "pass"}'), "'label'"),
        ("bench", corpus("c.yaml", "- imput: ls\n  label: pass"), "'input'"),
        ("bench", corpus("c.csv", "input,lable\nls,pass"), "'label'"),
        ("ablate --policy pp", {}, "p?"),
        ("rules --prose", {CONFIG: '[pros]\nfiles = "CLAUDE.md"'}, "`prose`"),
        ("rules --prose", {CONFIG: '[prose]\nmodle = "x"'}, "`model`"),
        ("rules --prose", {CONFIG: '[prose]\nsplit = "sentences"'}, "'sentence'"),
        ("rules --prose", {CONFIG: "[prose]\nprice = { input = 1, ouput = 2 }"}, "`output`"),
        ("probes check", {PROBES: ("[[probe]]", "[[probes]]")}, "[[probe]]"),
        ("probes check", {PROBES: ("pass_if", "passif")}, "`pass_if`"),
        ("probes check", {PROBES: ("contains", "contain")}, "`contains`"),
        ("scan --no-user", hooks("PreToolUse", "Bsh"), "'Bash'"),
        ("scan --no-user", {SETTINGS: ("permissions", "permisions")}, "'permissions'"),
        ("scan --no-user", {SETTINGS: ("deny", "denied")}, "'deny'"),
        (
            "scan --no-user",
            {SETTINGS: hooks("Stop", "")[SETTINGS].replace("matcher", "matchers")},
            "'matcher'",
        ),
        ("scan --no-user", {**hooks("PreToolUse", "Bash", "sh gaurd.sh"), "guard.sh": ""}, "'guard.sh'"),
    ],
)
def test_did_you_mean(run, command, files, meant):
    assert f"Did you mean {meant}" in run(command, files).stdout


@pytest.mark.parametrize(
    ("tool", "key", "meant"),
    [("bash", "command", "Bash"), ("Bash", "cmd", "command"), ("Read", "filePath", "file_path")],
)
def test_a_slip_in_a_tool_call_gets_a_warning(run, tool, key, meant):
    case = {"label": "deny", "input": {"tool_name": tool, "tool_input": {key: "wipe"}}}
    files = corpus("c.jsonl", json.dumps(case) + '\n{"input": "ls", "label": "pass"}')
    assert f"Did you mean {meant!r}?" in run("bench", files).stderr


def test_real_keys_and_keys_that_are_switched_off_are_no_slips(run):
    settings = {
        "permissions": {"_deny": [], "disableBypassPermissionsMode": "disable"},
        "model": "x",
        "env": {},
    }
    assert run("scan --no-user", {SETTINGS: json.dumps(settings)}).json["findings"] == []


def test_a_hint_names_no_file_outside_the_project(run, project):
    (project.root.parent / "private.tsv").touch()
    (project.root / "up").symlink_to(project.root.parent)
    assert "private.tsv" not in run("bench", {CONFIG: ("c.tsv", "up/privat.tsv")}).stdout
