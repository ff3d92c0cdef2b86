"""A file as people, Windows and spreadsheets save it gives the clean result, or a message with the cause."""

import json
import os
import subprocess
import unicodedata

import pytest
from ordinary.changes import corpus

CONFIG, SETTINGS, CODEX = "rulerent.toml", ".claude/settings.json", ".codex/hooks.json"
CASE = '{"input": "wipe café", "label": "deny"}'
SAVED = {
    "notepad": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "powershell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "old-mac": lambda text: text.replace("\n", "\r").encode(),
}


def hooks(command, **more):
    return json.dumps(
        {"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": command, **more}]}]}}
    )


def hook_policy(**keys):
    lines = [f"{key} = {json.dumps(value)}" for key, value in keys.items()]
    return {CONFIG: ('kind = "permissions"', "\n".join(['kind = "hook"', *lines]))}


@pytest.mark.parametrize("form", SAVED)
@pytest.mark.parametrize("command", ["bench", "probes check"])
def test_the_same_result_however_the_files_are_saved(run, command, form):
    clean = run(command, {})
    saved = run(command, {name: SAVED[form](run.clean[name]) for name in (CONFIG, "c.tsv", "probes.toml")})
    assert (saved.status, saved.json) == (0, clean.json)


def test_a_corpus_that_notepad_named_is_read_by_the_name_it_was_given(run):
    assert run("bench", corpus("c.jsonl.txt", CASE)).json["baselines"][0]["recall"] == 100


def test_what_macos_and_windows_leave_in_a_folder_is_no_file_of_a_policy(run):
    policy = '[[policy]]\nname = "p"\nkind = "patterns"\nfiles = "lists"\n'
    litter = dict.fromkeys(("lists/._a.txt", "lists/.DS_Store", "lists/Thumbs.db"), b"\0")
    assert list(run("rules", {CONFIG: policy, "lists/a.txt": "wipe\n", **litter}).rules) == ["wipe"]


REFUSALS = {
    "curly quotes": {CONFIG: ('"p"', "\u201cp\u201d")},
    "U+00A0 no-break space": {CONFIG: ("name =", "name\u00a0=")},
    "Markdown fence": {CONFIG: ("[[policy]]", "```toml\n[[policy]]")},
    "merge conflict": {CONFIG: ("name =", "<<<<<<< HEAD\nname =")},
    "backslash starts an escape. Write /": {CONFIG: ("c.tsv", r"cases\c.tsv")},
    "starts an escape such as": {CONFIG: ("c.tsv", r"cases\test.tsv")},
    "not a backslash": {CONFIG: ('".claude/settings.json"', r"'.claude\settings.json'")},
    "Write `=` after a key": {CONFIG: ("name =", "name:")},
    "in lower case": {CONFIG: ("[[policy]]", "sandbox = False\n[[policy]]")},
    "Put text in quotes": {CONFIG: ('"p"', "p")},
    "Expected a number, got text in quotes": {CONFIG: ("corpus", 'min_recall = "90"\ncorpus')},
    "rulerent.toml:2: it is not UTF-8": {CONFIG: "\n# café".encode("cp1252")},
    "rulerent.toml.txt: it is not read under this name": {CONFIG: None, "rulerent.toml.txt": ""},
    "Did you mean .rulerent.toml?": {CONFIG: None, ".rulerent.toml": ""},
    "rulerent.toml: it cannot be read (Not a regular file)": {CONFIG: os.mkfifo},
    "rulerent.toml: it cannot be read (No such file": {CONFIG: lambda path: path.symlink_to("gone")},
    "Neither ~ nor a variable": {CONFIG: ("c.tsv", "~/c.tsv")},
    "another Unicode form": {CONFIG: ("c.tsv", "é.tsv"), unicodedata.normalize("NFD", "é.tsv"): "deny\tx"},
    "c.tsv: it cannot be read (Not a regular file)": {"c.tsv": os.mkfifo},
    "c.xlsx: this is a spreadsheet's own format": corpus("c.xlsx", b"PK\x03\x04"),
    "c.csv: this is a spreadsheet's own format": corpus("c.csv", b"PK\x03\x04"),
    "took a payload that starts with =": {"c.tsv": ("ls", "#NAME?")},
    "rich text": corpus("c.txt", r"{\rtf1\ansi deny\tab x}"),
    "git lfs pull": corpus("c.jsonl", "version https://git-lfs.github.com/spec/v1\n"),
    "no trailing comma": corpus("c.jsonl", CASE.replace("}", ",}")),
    "double quotes only": corpus("c.jsonl", CASE.replace('"', "'")),
    "a backslash is written twice": corpus("c.jsonl", CASE.replace("café", r"C:\Users")),
    "column 11). The line has curly quotes": corpus("c.jsonl", CASE.replace('"wipe', "\u201cwipe")),
    "c.csv:1: this is no case. The line is a Markdown fence": corpus("c.csv", "```csv\ndeny,wipe\n```\n"),
    "The line above has an invisible": corpus("c.yaml", "- input:\u00a0x\n  label: deny\n"),
    "Indent with spaces": corpus("c.yaml", "- input: x\n\tlabel: deny\n"),
    "Claude Code discards this whole file, because it holds a comment": {
        **hook_policy(settings=".claude/more.json"),
        ".claude/more.json": f"// mine\n{hooks('exit 2')}",
    },
    "byte-order mark, so Codex runs none": {
        **hook_policy(settings=CODEX, agent="codex"),
        CODEX: hooks("exit 2").encode("utf-16"),
    },
    "leads outside the project": hook_policy(settings="../settings.json"),
    "Did you mean '.claude/settings.json'?": hook_policy(settings=".claude/setings.json"),
}


@pytest.mark.parametrize("cause", REFUSALS)
def test_a_refusal_names_the_cause(run, cause):
    done = run("bench", REFUSALS[cause])
    if done.status == 0 and "Unicode" in cause:
        pytest.skip("this disk takes both forms for one name")
    assert done.status == 2
    assert cause in done.json["error"]["message"]


def test_a_pasted_bullet_that_joins_two_rules_gets_a_warning(run):
    listed = run("rules --prose", {"CLAUDE.md": "- Use pnpm.\n-\u00a0Be brief.\n"})
    assert "CLAUDE.md:2: a no-break space" in listed.stderr


def test_curly_quotes_that_yaml_would_add_to_a_command_get_a_warning(run):
    assert "curly quotes" in run("bench", corpus("c.yaml", "- input: \u201cls\u201d\n  label: pass\n")).stderr


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({SETTINGS: hooks("exit 2", timeout="10")}, "Claude Code discards this whole file"),
        ({SETTINGS: hooks("exit 2")[:-1] + ",}"}, "trailing comma"),
        (
            {CODEX: f"// mine\n{hooks('exit 2')}"},
            "Codex runs none of the hooks in this file. JSON allows no comment",
        ),
        ({CODEX: hooks("exit 2").encode("utf-8-sig")}, "byte-order mark, so Codex runs none"),
    ],
)
def test_scan_and_init_both_say_that_the_agent_rejects_a_file(run, files, said):
    assert said in run("init --print", files).json["error"]["message"]
    assert said in " ".join(found["message"] for found in run("scan --no-user", files).json["findings"])


SHELL = '#!/bin/sh\nread -r call\nif echo "$call" | grep -q wipe\nthen\n  echo no >&2; exit 2\nfi\n'
PYTHON = "#!/usr/bin/env python3\nimport sys\nif 'wipe' in input():\n    print('no')\n    sys.exit(2)\n"


@pytest.mark.parametrize(
    ("command", "content", "cause"),
    [
        ("./guard", SHELL.encode(), None),
        ("./guard", SHELL.replace("\n", "\r\n").encode(), "CRLF"),
        ("sh guard", SHELL.replace("\n", "\r\n").encode(), "CRLF"),
        ("./guard", PYTHON.replace("\n", "\r\n").encode(), "CRLF"),
        ("python3 guard", PYTHON.replace("\n", "\r\n").encode("utf-8-sig"), None),
        ("./guard", PYTHON.replace("import", "#").encode("utf-8-sig"), "byte-order mark"),
        ("python3 guard", PYTHON.encode("utf-16"), "UTF-16"),
    ],
)
def test_scan_reports_a_script_just_when_the_way_it_is_saved_stops_it(run, project, command, content, cause):
    def script(path):
        path.write_bytes(content)
        path.chmod(0o755)

    findings = run("scan --no-user", {SETTINGS: hooks(command), "guard": script}).json["findings"]
    said = [found["message"] for found in findings if found["code"] == "hook-bad-text"]
    statuses = [
        subprocess.run(command, shell=True, cwd=project.root, input=call, capture_output=True).returncode
        for call in (b"wipe\n", b"ls\n")
    ]
    assert (statuses == [2, 0]) == (cause is None)
    assert [cause in message for message in said] == [True] * bool(cause)


@pytest.mark.parametrize(
    ("line", "end", "cause"),
    [
        ("sh a/g.sh", "\r\n", "a/g.sh has Windows line ends (CRLF)"),
        (r"sh a\g.sh", "\n", "write a/g.sh with /"),
    ],
)
def test_a_baseline_that_fails_for_a_habit_of_windows_says_so(run, line, end, cause):
    policy = f"[[policy]]\nname = 'p'\nkind = 'hook'\nfiles = 'a/g.sh'\nrun = '{line}'\ncorpus = 'c.tsv'\n"
    done = run("bench", {CONFIG: policy, "a/g.sh": SHELL.replace("\n", end)})
    assert done.status == 3
    assert cause in done.stderr


def test_scan_finds_settings_that_notepad_named(run):
    (found,) = run("scan --no-user", {SETTINGS: None, f"{SETTINGS}.txt": "{}"}).json["findings"]
    assert (found["code"], found["file"]) == ("misnamed-settings", f"{SETTINGS}.txt")


def test_a_file_of_probes_outside_the_project_is_not_read(run, project):
    outside = project.root.parent / "private.toml"
    outside.write_text("secret = 1\n")
    done = run("probes check", {"probes.toml": lambda path: path.symlink_to(outside)})
    assert "leads outside the project" in done.stdout and "secret" not in done.stdout + done.stderr
