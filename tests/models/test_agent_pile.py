"""What lies in an agent's copy when it starts. Any unablated text there would hide a rule's effect."""

import json
import tempfile
from pathlib import Path

import pytest
from fake_agent import FakeAgent, codex_says, pile

from rulerent.core.errors import InputError, MeasurementError
from rulerent.core.request import Request, Task

RULES = "- Use pnpm for packages\n- Indent with tabs\n"
ABLATED = "- Indent with tabs\n"


@pytest.fixture
def agent(project, tmp_path, monkeypatch):
    return FakeAgent(tmp_path / "bin", project.root, monkeypatch)


def test_text_probe_gets_the_pile_and_no_more_of_the_project(agent, project):
    project.write("CLAUDE.md", RULES)
    project.write("src/app.py", "app")
    agent.ask(pile({"CLAUDE.md": ABLATED}))
    assert agent.files == {"CLAUDE.md": ABLATED}


def test_task_lacks_all_that_gives_the_rule_away(agent, project):
    for name in ("CLAUDE.md", "AGENTS.md", "GEMINI.md", ".rulerent/x", "study/pile.txt", "sub/CLAUDE.md"):
        project.write(name, RULES)
    project.write(".claude/worktrees/one/CLAUDE.md", RULES)
    project.write(".claude/worktrees/one/.git", "gitdir: elsewhere")
    project.write("rulerent.toml", "[prose]")
    project.write("checks/mine.toml", '[[probe]]\nrule = "Use pnpm"')
    project.write("pyproject.toml", "[project]")
    agent.play(shell="git log --format=%s; git show HEAD:CLAUDE.md; git status --short; git remote")
    agent.work(pile({"CLAUDE.md": ABLATED}), skip=("study",))
    assert agent.files == {"CLAUDE.md": ABLATED, "pyproject.toml": "[project]"}
    assert agent.calls[0]["printed"] == f"Start\n{ABLATED}"


def test_fallback_stays_only_while_it_would_not_load(agent, project):
    project.write("CLAUDE.md", RULES)
    project.write("AGENTS.md", "Something else entirely")
    variants = (pile({"CLAUDE.md": ABLATED}), pile({"CLAUDE.md": ""}), (), pile({"CLAUDE.md": RULES}))
    agent.answers(agent.model(), *(Request(variant, "Go.", task=Task()) for variant in variants))
    assert ["AGENTS.md" in call["files"] for call in agent.calls] == [True, False, False, True]


def test_both_names_of_a_linked_file_are_ablated(agent, project):
    project.write("AGENTS.md", RULES)
    (project.root / "CLAUDE.md").symlink_to("AGENTS.md")
    agent.work(pile({"CLAUDE.md": ABLATED}))
    assert agent.files == {"AGENTS.md": ABLATED, "CLAUDE.md": ABLATED}
    assert (project.root / "AGENTS.md").read_text() == RULES


def test_dropped_import_stays_only_if_a_task_may_need_it(agent, project):
    project.write("CLAUDE.md", "- Follow @docs/style.md and @package.json\n")
    project.write("docs/style.md", RULES)
    project.write("package.json", "{}")
    agent.work(())
    assert agent.files == {"package.json": "{}"}


def test_allowed_outside_files_are_copied_in_and_others_are_not(agent, project, tmp_path):
    team = tmp_path / "team"
    team.mkdir()
    for name in ("main.md", "more.md", "secret.txt"):
        (team / name).write_text("original")
    (project.root / "CLAUDE.md").symlink_to(team / "main.md")
    (project.root / "secret.txt").symlink_to(team / "secret.txt")
    (project.root / "team").symlink_to(team)
    agent.work(pile({"CLAUDE.md": "@more.md\n", str(team / "more.md"): ABLATED}))
    imported = agent.files["CLAUDE.md"].strip().removeprefix("@./")
    assert agent.files == {"CLAUDE.md": f"@./{imported}\n", imported: ABLATED}
    assert {path.read_text() for path in team.iterdir()} == {"original"}


def test_import_from_above_the_starting_folder_is_ablated_in_its_old_place_too(agent, project):
    project.write("app/CLAUDE.md", "@../docs/style.md")
    project.write("docs/style.md", RULES)
    agent.work(pile({"app/CLAUDE.md": "@../docs/style.md", "docs/style.md": ABLATED}), cwd="app")
    assert sorted(agent.files.values())[:2] == [ABLATED, ABLATED] and len(agent.files) == 3


def test_snapshot_takes_the_place_of_todays_files(agent, project):
    project.write("CLAUDE.md", RULES)
    project.write(".claude/rules/today.md", "Today's own rule")
    agent.work(pile({".claude/rules/old.md": ABLATED}))
    assert agent.files == {".claude/rules/old.md": ABLATED}


def test_project_in_a_larger_repository_keeps_its_place(agent, project):
    project.write("app/main.py", "main")
    project.write("other/secret.py", "secret")
    agent.root = project.root / "app"
    agent.play(shell="pwd")
    agent.work(pile({str(project.root / "CLAUDE.md"): RULES}))
    assert agent.files == {"CLAUDE.md": RULES, "app/main.py": "main"}
    assert agent.calls[0]["printed"].endswith("/my project/app\n")


@pytest.mark.parametrize(
    ("name", "files", "words"),
    [
        ("codex:", {"CLAUDE.md": RULES}, "CLAUDE.md would not load"),
        ("codex:", {"AGENTS.md": RULES * 1000}, "cut short"),
        ("claude-code:", {"CLAUDE.md": RULES, "AGENTS.md": RULES}, "only a fallback"),
        ("claude-code:", {"CLAUDE.md": "@README.md"}, "README.md would load too"),
        ("claude-code:", {"../CLAUDE.md": RULES}, "outside the repository"),
    ],
)
def test_pile_that_would_not_arrive_as_it_is_is_refused(agent, project, name, files, words):
    project.write("README.md", "Read me")
    with pytest.raises(MeasurementError, match=words):
        agent.work(pile(files), name)
    assert agent.calls == []


def test_users_own_exclusion_of_the_pile_is_refused(agent, private_home):
    (private_home / ".claude").mkdir()
    (private_home / ".claude/settings.json").write_text(json.dumps({"claudeMdExcludes": ["**/CLAUDE.md"]}))
    with pytest.raises(InputError, match="claudeMdExcludes"):
        agent.ask(pile({"CLAUDE.md": RULES}))


def test_managed_file_is_named_and_may_not_repeat_a_rule(agent, project, private_home):
    project.write("CLAUDE.md", RULES)
    request = Request(pile({"CLAUDE.md": ABLATED}), "Go.")
    without = agent.model().fingerprint(request)
    (private_home / "managed").mkdir()
    (private_home / "managed/CLAUDE.md").write_text("Be kind to people.")
    assert agent.model().fingerprint(request) != without
    assert any("managed/CLAUDE.md" in note for note in agent.model().card.notes)
    assert agent.ask(request.pile).text == "done"
    (private_home / "managed/CLAUDE.md").write_text("Be kind. **Use pnpm** for packages.")
    with pytest.raises(InputError, match="use pnpm for packages"):
        agent.ask(request.pile)


def test_nothing_points_back_at_the_project(agent, project, monkeypatch):
    for name in ("CLAUDE_PROJECT_DIR", "PWD", "OLDPWD", "GIT_DIR", "VIRTUAL_ENV", "TMPDIR"):
        monkeypatch.setenv(name, str(project.root))
    monkeypatch.setattr(tempfile, "tempdir", str(project.root))
    agent.work(pile({"CLAUDE.md": f"Work in {project.root}/src, not in {project.root}-old."}))
    (call,) = agent.calls
    assert [name for name, value in call["env"].items() if str(project.root) in value] == []
    assert call["files"]["CLAUDE.md"] == f"Work in {call['top']}/src, not in {project.root}-old."
    assert not Path(call["top"]).is_relative_to(project.root)
    assert not Path(call["top"]).parents[2].exists()


def test_codex_shares_the_login_and_none_of_the_users_prose(agent, private_home):
    own = private_home / ".codex"
    own.mkdir()
    (own / "AGENTS.md").write_text("Mine")
    for renewal in (
        'echo new > "$CODEX_HOME/auth.json"',
        'cd "$CODEX_HOME"; rm auth.json; echo new > auth.json',
    ):
        (own / "auth.json").write_text("old\n")
        agent.play(codex_says(), shell=f'cat "$CODEX_HOME/auth.json" "$CODEX_HOME/AGENTS.md"; {renewal}')
        agent.ask(name="codex:")
        assert (agent.calls[-1]["printed"], (own / "auth.json").read_text()) == ("old\n", "new\n")
