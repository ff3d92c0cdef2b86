import json
import shlex

import pytest

import rulerent

SETTINGS = ".claude/settings.json"


@pytest.fixture
def project(project):
    (project.root / ".git").mkdir()
    return project


def settings(project, **keys):
    project.write(SETTINGS, json.dumps(keys, indent=2))
    return project


def hook(command):
    return {"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": command}]}]}


def test_findings_of_every_kind_come_errors_first_with_place_and_remedy(project):
    project.write("CLAUDE.md", "# Rules\n\n@docs/gone.md\n")
    permissions = {"allow": ["Bash(npm *)", "Bash(npm test)"], "deny": ["Write(.env)"]}
    run = settings(project, permissions=permissions, hooks=hook("./gone.sh")).run(
        "scan", "--json", "--no-user"
    )
    findings = run.json["findings"]
    assert [(one["severity"], one["file"], one["line"], one["text"]) for one in findings[:3]] == [
        ("error", SETTINGS, 8, "Write(.env)"),
        ("error", SETTINGS, 18, "./gone.sh"),
        ("error", "CLAUDE.md", 3, "@docs/gone.md"),
    ]
    assert "Edit(.env)" in findings[0]["message"]
    assert (findings[3]["text"], findings[3]["related"]["text"]) == ("Bash(npm test)", "Bash(npm *)")
    assert (len(findings), run.status) == (4, 0)


def test_the_gate_fails_on_an_error_and_on_nothing_less(project):
    settings(project, permissions={"allow": ["Bash(make)", "Bash(make)"]})
    assert project.run("scan", "--gate").status == 0
    project.write(SETTINGS, '{"permissions": {"deny": ["Bash(rm *)",]}}')
    run = project.run("scan", "--gate", "--json")
    assert (run.status, run.json["gate"]["passed"]) == (1, False)


def test_no_command_means_scan(project):
    project.write("AGENTS.md", "Use pnpm.\n")
    assert (
        project.run("--json", "--agent", "codex").json
        == project.run("scan", "--json", "--agent", "codex").json
    )
    assert project.run("sacn", "--json").slug == (2, "usage")


def test_each_agent_with_config_is_looked_at_and_says_its_basis(project):
    project.write("CLAUDE.md", "Use pnpm.\n")
    project.write("GEMINI.md", "Use pnpm.\n")
    agents = project.run("scan", "--json").json["agents"]
    assert [(one["agent"], one["basis"], one["files"][0]["path"]) for one in agents] == [
        ("claude-code", "observed", "CLAUDE.md"),
        ("gemini", "documented", "GEMINI.md"),
    ]


def test_no_config_says_where_it_looked(project):
    run = project.run("scan", "--json")
    assert run.slug == (2, "no-agent-config")
    assert all(name in run.stderr for name in ("CLAUDE.md", "AGENTS.md", ".cursor", str(project.root)))


def test_the_users_own_config_counts_unless_it_is_left_out(project, private_home):
    (private_home / ".claude").mkdir()
    (private_home / SETTINGS).write_text('{"permissions": {"deny": ["Write(.env)"]}}')
    [finding] = rulerent.scan(project.root).findings
    assert finding.file == str(private_home / SETTINGS)
    assert project.run("scan", "--json", "--no-user").slug == (2, "no-agent-config")


def test_from_a_subfolder_it_says_that_the_top_settings_are_not_read(project):
    settings(project, permissions={"deny": ["Bash(rm *)"]}).write("src/main.py", "")
    [agent] = rulerent.scan(project.root / "src").agents
    assert agent.controls.entries == {}
    assert agent.controls.notes == (f"Started in src, Claude Code does not read {SETTINGS}.",)


def test_nothing_is_run_or_written(project):
    project.write("guard.sh", "#!/bin/sh\ntouch ran\nexit 2\n").chmod(0o755)
    before = settings(project, hooks=hook("./guard.sh")).snapshot()
    assert project.run("scan").status == 0
    assert project.snapshot() == before


@pytest.mark.parametrize(
    ("keys", "command"),
    [
        ({}, "weigh"),
        ({"permissions": {"deny": ["Bash(rm *)"]}}, "explain"),
        ({"hooks": hook("exit 2")}, "init"),
    ],
)
def test_the_output_ends_with_a_command_that_works(project, keys, command):
    project.write("CLAUDE.md", "Use pnpm.\n")
    last = settings(project, **keys).run("scan").stdout.splitlines()[-1]
    words = shlex.split(last, comments=True)
    assert words[:3] == ["Next:", "rulerent", command]
    assert project.run(*words[2:]).status == 0


def test_many_findings_of_a_kind_are_folded_until_all_are_asked_for(project):
    settings(project, permissions={"allow": ["Bash(npm *)", *(f"Bash(npm run job{n})" for n in range(30))]})
    assert project.run("scan").stdout.count(f"{SETTINGS}:") < 10
    assert all(f"job{n})" in project.run("scan", "--all").stdout for n in (0, 29))


def test_an_entry_can_neither_steer_the_terminal_nor_show_a_secret(project):
    token = "ghp_" + "aB3dE5fG7h" * 3 + "J9kL1m"
    entry = f"Bash(deploy --token {token} \x1b[2J)"
    shown = settings(project, permissions={"allow": [entry, entry]}).run("scan").stdout
    assert "deploy --token" in shown
    assert token not in shown
    assert "\x1b" not in shown
