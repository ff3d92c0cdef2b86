import json
import os

import pytest

from rulerent.agents.hooks.findings import hook_findings
from rulerent.agents.launch import Launch

SETTINGS = {"claude-code": ".claude/settings.json", "codex": ".codex/hooks.json"}
DENY = {"hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": "no"}


@pytest.fixture
def judge(project):
    (project.root / ".git").mkdir()

    def findings(
        command="true", *, agent="claude-code", event="PreToolUse", matcher="Bash", user=True, **keys
    ):
        group = {"matcher": matcher, "hooks": [{"type": "command", "command": command, **keys}]}
        project.write(SETTINGS[agent], json.dumps({"hooks": {event: [group]}}, indent=1))
        return hook_findings(Launch.at(project.root, project.root, user=user), agent)

    return findings


def codes(findings):
    return [finding.code for finding in findings]


@pytest.mark.parametrize(
    ("command", "effect"),
    [
        ('python3 "$CLAUDE_PROJECT_DIR"/gone.py', "blocks every call"),
        ("cd sub && /usr/bin/python3 -u gone.py", "blocks every call"),
        ("./gone.sh || exit 2", "blocks every call"),
        ("./gone.sh", "blocks nothing"),
        ("bash ~/gone.sh", "blocks nothing"),
        ("node /nowhere/gone.js", "blocks nothing"),
        ("python3 gone.py || true", "cannot do its work"),
        ("uv run gone.py", "cannot do its work"),
    ],
)
def test_a_missing_script_is_reported_with_its_true_effect(judge, command, effect):
    (finding,) = judge(command)
    assert (finding.code, finding.severity, finding.line, finding.text) == (
        "hook-missing-script",
        "error",
        9,
        command,
    )
    assert effect in finding.consequence


@pytest.mark.parametrize(
    "command",
    [
        "[ -x ./gone.sh ] && ./gone.sh",
        "./gone.sh || ./other.sh",
        "npx prettier --write gone.ts",
        "uv run --directory tools gone.py",
        'python3 "$TOOLS/gone.py"',
        "python3 -c 'import gone'",
        "some-installed-tool check",
        r"python .claude\hooks\gone.py",
        "'unclosed ./gone.sh",
        "./a\0b",
    ],
)
def test_a_script_is_not_called_missing_on_a_guess(judge, command):
    assert judge(command) == []


def test_scripts_outside_the_repository_are_left_out_with_the_user(judge):
    assert judge("bash ~/gone.sh", user=False) == []


def test_only_a_script_that_is_started_directly_must_be_executable(project, judge):
    script = project.write("guard.sh", "exit 0")
    assert (codes(judge("./guard.sh")), judge("bash guard.sh")) == (["hook-not-executable"], [])
    script.chmod(0o755)
    assert judge("./guard.sh") == []


def test_codex_does_not_know_claude_codes_variable(project, judge):
    project.write("guard.py", "pass")
    assert codes(judge('python3 "$CLAUDE_PROJECT_DIR/guard.py"', agent="codex")) == ["hook-missing-script"]
    assert judge('python3 "$(git rev-parse --show-toplevel)/guard.py"', agent="codex") == []


def test_a_fifo_for_a_script_does_not_hang(project, judge):
    os.mkfifo(project.root / "guard.py")
    assert judge("python3 guard.py") == []


@pytest.mark.parametrize(
    ("matcher", "severity"),
    [
        *((dead, "error") for dead in ("Bash(foo *)", "Bash(*)", "mcp__srv", "mcp__", "bash", "[", "*.py")),
        *((dead, "error") for dead in ("Edit:src/.*", 'tool == "Bash"', "Edit Write", "(?i)bash")),
        *((partly, "warning") for partly in ("Edit|write", "Write|Bash(rm:.*)", "Bash|mcp__srv")),
        *((unknown, "warning") for unknown in ("Shell", "Bsh|write_file")),
        *((alive, None) for alive in ("TodoWrite", "MultiEdit")),
        *((alive, None) for alive in ("", "*", "Bash*", "Bash(.*)", "Edit, Write", "Bash|bash", "Task")),
        *(
            (alive, None)
            for alive in ("mcp__srv__.*", "mcp__srv__get", "mcp__srv|Note.*", "Bash|NewTool", "^(?=Web)")
        ),
    ],
)
def test_a_matcher_is_reported_only_if_it_cannot_fire(judge, matcher, severity):
    assert [(each.severity, each.line) for each in judge(matcher=matcher)] == [(severity, 5)] * bool(severity)


def test_a_matcher_is_a_tools_name_only_on_tool_events(judge):
    assert judge(event="Stop", matcher="[") == []
    assert codes(judge(agent="codex", matcher="shell")) == ["hook-dead-matcher"]


@pytest.mark.parametrize(
    ("condition", "keys", "is_dead"),
    [
        ("Bash(a *)|Bash(b *)", {}, True),
        ("git push", {}, True),
        ("bash(git *)", {}, True),
        ("Edit(*.py)", {"matcher": "Write"}, True),
        ("Bash(git *)", {"event": "Stop"}, True),
        ("Bash(git *)", {}, False),
        ("Edit(*.py)", {"matcher": "Edit|Write"}, False),
        ("Edit(*.py)", {"matcher": "Ed.*"}, False),
    ],
)
def test_an_if_that_cannot_hold(judge, condition, keys, is_dead):
    assert codes(judge(**{"if": condition}, **keys)) == ["hook-dead-if"] * is_dead


def test_an_unknown_event_names_the_one_that_was_meant(judge):
    (finding,) = judge(event="pre_tool_use")
    assert (finding.code, finding.line, finding.remedy) == ("hook-unknown-event", 3, "Write PreToolUse.")
    assert judge(event="_PreToolUse") == []


@pytest.mark.parametrize(
    ("script", "line"),
    [
        ('import sys\nif bad():\n    print("Blocked: no", file=sys.stderr)\n    sys.exit(1)', 4),
        ('import sys\nif "rm -rf" in command:\n    sys.exit(1)', 3),
        ('def main():\n    print("not allowed")\n    return 1\nexit(main())', 3),
        ('try:\n    read()\nexcept OSError:\n    exit(0)\nprint("denied"); exit(1)', 5),
        ('if re.search("sudo", command):\n    print("no", file=sys.stderr)\n    sys.exit(1)', 3),
        ('if ".env" in path:\n    sys.exit(f"Leave {path} alone")', 2),
        ('if "rm -rf" in command: exit(1); exit(0)', 1),
        ('if not re.search("3", version):\n    sys.exit(1)', None),
        ('if "tool_input" not in call:\n    sys.exit("bad input")', None),
        ('if not jq():\n    print("jq is missing")\n    exit(1)', None),
        ('print("Warning: this would be blocked")\nexit(1)', None),
        ('if a:\n    exit(2)\nprint("Blocked")\nexit(1)', None),
        ('if a:\n    exit(status)\nprint("Blocked")\nexit(1)', None),
        (f'print(json.dumps({{"hookSpecificOutput": {DENY}}}))  # blocked\nexit(1)', None),
        ('# Blocked calls used to exit(1).\nprint("fine")', None),
    ],
)
def test_exit_1_is_reported_only_where_it_means_to_block_and_nothing_else_does(project, judge, script, line):
    project.write("guard.py", script)
    found = [(each.code, each.related.file, each.related.line) for each in judge("python3 guard.py")]
    assert found == [("hook-exit-1", "guard.py", line)] * bool(line)
    assert judge("python3 guard.py", event="PostToolUse") == []


def test_a_library_may_do_the_blocking(project, judge):
    project.write("guard.sh", 'source "$(dirname "$0")/lib.sh"\ncheck\necho blocked; exit 1')
    assert judge("bash guard.sh") == []
    project.write("lib.sh", "check() { exit 2; }")
    assert judge("bash guard.sh") == []
    project.write("lib.sh", "check() { true; }")
    assert codes(judge("bash guard.sh")) == ["hook-exit-1"]


@pytest.mark.parametrize(
    ("reply", "unheard_by"),
    [
        ({"decision": "deny"}, SETTINGS),
        ({"permissionDecision": "deny"}, SETTINGS),
        ({"hookSpecificOutput": {"permissionDecision": "deny"}}, SETTINGS),
        ({"continue": False}, SETTINGS),
        ({"hookSpecificOutput": {**DENY, "permissionDecision": "ask"}}, ["codex"]),
        ({"hookSpecificOutput": DENY}, []),
        ({"decision": "block", "reason": "no"}, []),
    ],
    ids=str,
)
@pytest.mark.parametrize("agent", SETTINGS)
def test_a_decision_in_a_form_that_does_not_block(judge, agent, reply, unheard_by):
    command = f"echo '{json.dumps(reply)}'"
    assert codes(judge(command, agent=agent)) == ["hook-unheard-decision"] * (agent in unheard_by)
    assert judge(f"{command}; echo no >&2; exit 2", agent=agent) == []


@pytest.mark.parametrize(
    ("command", "is_mute"),
    [("grep -q x && { echo no; exit 2; }", True), ("echo no >&2; exit 2", False), ("make || exit 2", False)],
)
def test_codex_needs_words_with_its_exit_2(judge, command, is_mute):
    assert codes(judge(command, agent="codex")) == ["hook-silent-exit-2"] * is_mute
    assert judge(command) == []
