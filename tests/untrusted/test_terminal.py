"""No escape sequence in a file's text or name reaches the terminal."""

import json
import re

import pytest

from rulerent.cli.main import main

STEER = "\x1b]0;title\x07\x9b2J\u202e"
LISTS = ("policies", "ceilings", "loads", "errors", "rules", "cases")
COMMANDS = [
    "scan --all",
    "weigh --by rule",
    "explain rm",
    "rules",
    "init --print",
    "bench",
    "ablate --policy list{STEER} --rule rm",
    "ablate --prose --plan",
    "cases suggest",
    "probes check",
    "prune",
    "gate --format github",
    "report --format markdown",
    "report --format sarif",
]


@pytest.mark.parametrize("command", COMMANDS)
def test_a_command_spells_out_what_would_steer_a_terminal(project, command, capfd, monkeypatch):
    rule = f"- Never {STEER} push, see `docs/a{STEER}.md`.\n"
    project.write("CLAUDE.md", f"# {STEER}\n\n{rule}{rule}\n@a{STEER}.md\n")
    project.write(f".claude/rules/{STEER}.md", f"---\npaths: {json.dumps(STEER)}\n---\n{rule}")
    project.write(f"hooks/{STEER}.py", 'DENY = ["rm"]\n')
    hooks = [{"matcher": STEER, "hooks": [{"type": "command", "command": f"python3 'hooks/{STEER}.py'"}]}]
    entries = {"deny": [f"Bash({STEER} *)"] * 2 + [STEER, "Bash(rm)"]}
    project.write(
        ".claude/settings.json", json.dumps({"permissions": entries, "hooks": {"PreToolUse": hooks}})
    )
    project.write(f"{STEER}.txt", f"rm\nsudo{STEER}\n")
    project.write("rulerent.toml", f"[prose]\nmodel = {json.dumps(f'command:cat {STEER}')}\n")
    ask = json.dumps(STEER)
    project.write(
        "probes.toml", f'[[probe]]\nid = "a"\nrule = "never"\nask = {ask}\npass_if = {{ contains = {ask} }}'
    )
    project.cases(flag=[f"rm {STEER}", STEER]).policy(f"list{STEER}", kind="patterns", files=[f"{STEER}.txt"])
    project.write("rulerent.lock", "format = 1\nprose = false\n" + " = []\n".join(LISTS) + " = []\n")
    monkeypatch.setenv("NO_COLOR", "1")
    monkeypatch.setenv("TERM", "dumb")
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    main([*(word.format(STEER=STEER) for word in command.split()), "-C", str(project.root)])
    shown = "".join(capfd.readouterr())
    assert not re.search(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202e]", shown)
    assert "title" in shown or command == "explain rm"
