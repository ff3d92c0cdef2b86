import json
from pathlib import Path

import pytest

from rulerent.cli.main import main

OBSERVED = Path(__file__).with_name("observed_firings.jsonl").read_text().splitlines()
FORBID = 'prefix_rule(["git", "push", "-f"], decision="forbidden")'


def hook(command, event="PreToolUse", **keys):
    return {event: [{"matcher": "Bash", "hooks": [{"type": "command", "command": command, **keys}]}]}


@pytest.mark.parametrize("line", OBSERVED, ids=lambda line: json.loads(line)["id"])
def test_the_hooks_listed_are_those_that_claude_code_ran(line, project, private_home, tmp_path, capsys):
    row = json.loads(line.replace("{project}", str(project.root)).replace("{root}", str(tmp_path)))
    places = {"project": ".claude/settings.json", "user": private_home / ".claude/settings.json"}
    for scope, document in row["settings"].items():
        project.write(places[scope], json.dumps(document))
    options = [
        "--mode",
        row["mode"],
        "--trusted" if row["trusted"] else "--no-trusted",
        "-C",
        str(project.root),
    ]

    assert (
        main(["explain", "--json", "--tool", row["tool"], "--input", json.dumps(row["input"]), *options]) == 0
    )

    hooks = json.loads(capsys.readouterr().out)["hooks"]
    assert sum(not each["uncertain"] for each in hooks) <= row["hook_runs"] <= len(hooks)
    assert not (tmp_path / "hook.log").exists()


def test_a_deny_is_given_with_its_file_and_line(project):
    project.write(
        ".claude/settings.json", json.dumps({"permissions": {"deny": ["Bash(git push *)"]}}, indent=1)
    )
    answer = project.run("explain", "git push -f", "--json").json
    assert (answer["agent"], answer["decision"]) == ("claude-code", "deny")
    assert answer["rules"] == [{"file": ".claude/settings.json", "line": 4, "text": "Bash(git push *)"}]
    assert ".claude/settings.json:4" in project.run("explain", "git push -f").stdout


def test_neither_the_command_nor_a_hook_is_run(project):
    marker = project.root / "ran"
    project.write(".claude/settings.json", json.dumps({"hooks": hook(f"touch '{marker}'")}))
    run = project.run("explain", f"touch '{marker}'")
    assert "may still block" in run.stdout
    assert not marker.exists()


def test_later_hooks_depend_on_the_decision(project):
    hooks = hook("a", "PermissionRequest") | hook("b", "PostToolUse") | hook("c", "Stop")
    project.write(".claude/settings.json", json.dumps({"hooks": hooks, "permissions": {"deny": ["Bash(x)"]}}))

    def listed(command):
        return [
            (each["command"], each["uncertain"])
            for each in project.run("explain", command, "--json").json["hooks"]
        ]

    assert (listed("ls"), listed("make"), listed("x")) == ([("b", False)], [("a", False), ("b", True)], [])


def test_an_untrusted_project_is_a_warning(project):
    project.write(".claude/settings.json", json.dumps({"permissions": {"allow": ["Bash(make)"]}}))
    run = project.run("explain", "make", "--json")
    assert (run.json["decision"], "not trusted" in run.stderr) == ("ask", True)
    run = project.run("explain", "make", "--json", "--trusted")
    assert (run.json["decision"], run.json["warnings"]) == ("allow", [])


@pytest.mark.parametrize(
    "fault", [{"model": 5}, {"hooks": {"PermissionRequest": [{"hooks": [{}]}]}}], ids=str
)
def test_a_voided_file_denies_nothing_and_is_a_warning(project, fault):
    project.write(".claude/settings.json", json.dumps({"permissions": {"deny": ["Bash(make)"]}, **fault}))
    answer = project.run("explain", "make", "--json").json
    assert answer["decision"] == "ask"
    assert "ignores the whole file" in answer["warnings"][0]


def test_codex_is_the_agent_where_only_it_has_config(project):
    project.write(".codex/rules/a.rules", FORBID)
    project.write(".codex/hooks.json", json.dumps({"hooks": hook("guard", **{"if": "Bash(other)"})}))
    answer = project.run("explain", "git push -f", "--json", "--trusted").json
    assert (answer["agent"], answer["decision"], answer["sandboxed"]) == ("codex", "deny", False)
    assert answer["rules"] == [{"file": ".codex/rules/a.rules", "line": 1, "text": FORBID}]
    assert [(each["command"], each["uncertain"]) for each in answer["hooks"]] == [("guard", True)]

    answer = project.run("explain", "git push -f", "--json").json
    assert (answer["decision"], answer["sandboxed"], answer["hooks"]) == ("allow", True, [])
    assert "not trusted" in answer["warnings"][0]


def test_rules_that_keep_codex_from_starting(project):
    project.write(".codex/rules/a.rules", 'prefix_rule(["a"], decision="deny")')
    assert (
        project.run("explain", "ls", "--json", "--no-user")
        .json["startup_error"]
        .startswith(".codex/rules/a.rules:1")
    )


@pytest.mark.parametrize("agent", ["gemini", "cursor", "copilot"])
def test_other_agents_are_unknown(project, agent):
    answer = project.run("explain", "ls", "--json", "--agent", agent).json
    assert (answer["decision"], "not modelled" in answer["why"]) == ("unknown", True)


@pytest.mark.parametrize(
    ("arguments", "slug"),
    [
        ([], "usage"),
        ([""], "usage"),
        (["ls", "--tool", "Read"], "usage"),
        (["--input", "{}"], "usage"),
        (["--tool", "Read"], "usage"),
        (["--tool", "Read", "--input", "{"], "usage"),
        (["--tool", "Read", "--input", "[]"], "usage"),
        (["ls", "--agent", "codex", "--mode", "plan"], "usage"),
        (["ls", "--settings", "gone.json"], "no-settings"),
    ],
    ids=str,
)
def test_bad_usage_is_exit_2(project, arguments, slug):
    assert project.run("explain", "--json", *arguments).slug == (2, slug)


def test_a_malformed_hook_in_config_toml_keeps_codex_from_starting(project):
    project.write(".codex/config.toml", '[[hooks.Stop]]\n[[hooks.Stop.hooks]]\ntype = "command"')
    answer = project.run("explain", "ls", "--json", "--no-user").json
    assert answer["startup_error"].startswith(".codex/config.toml:2")


def test_the_text_masks_a_secret_in_a_rule_or_a_hook(project, capsys):
    settings = {
        "permissions": {"ask": ["Bash(*--password=swordfish9*)"]},
        "hooks": hook("TOKEN=swordfish9 x"),
    }
    project.write(".claude/settings.json", json.dumps(settings))

    assert main(["explain", "-C", str(project.root), "foo --password=swordfish9"]) == 0

    shown = capsys.readouterr().out
    assert "PreToolUse" in shown
    assert "swordfish9" not in shown
