"""One project gives one answer, whoever checks it and wherever."""

import json
import shutil

import pytest
from gates import DENY, breaches, gate, git, lock_of, measured, permit, record
from projects import Project

LOCAL = ".claude/settings.local.json"


@pytest.fixture(params=["git", "no git"])
def recorded(project, request):
    measured(project).write("AGENTS.md", "- Use pnpm.\n- See @~/mine.md and @notes.md\n")
    project.write("notes.md", "Write the tests\nfirst.\n")
    project.write(".gitignore", "mine/\n")
    if request.param == "git":
        git(project.root, "init")
    record(project)
    return project


def is_as_recorded(folder):
    result = gate(folder)
    return result.passed and result.today == result.recorded


def test_personal_user_and_managed_config_change_nothing(recorded, private_home):
    voided = '{"permissions": {"deny": ["Bash(* ; *)"],}}'
    for name in (".claude/settings.json", "managed/managed-settings.json", ".claude/CLAUDE.md", "mine.md"):
        (private_home / name).parent.mkdir(exist_ok=True)
        (private_home / name).write_text(voided)
    for name in ("CLAUDE.local.md", "AGENTS.override.md", ".claude/rules/mine/long.md"):
        recorded.write(name, "- Call me Al.\n" * 20)
    recorded.write(LOCAL, json.dumps({"claudeMdExcludes": ["**"], "permissions": {"allow": ["Bash"]}}))
    assert is_as_recorded(recorded.root)


def test_the_starting_folder_the_path_and_the_line_ends_change_nothing(recorded, tmp_path):
    other = shutil.copytree(recorded.root, tmp_path / "elsewhere")
    for path in other.rglob("*"):
        if path.is_file() and ".git" not in path.parts:
            path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    (other / "src").mkdir()
    assert is_as_recorded(other / "src")


def test_a_local_file_that_is_committed_counts(project):
    git(project.root, "init")
    record(permit(project, deny=DENY))
    permit(project, LOCAL, allow=["Bash(make)"])
    git(project.root, "add", "-f", LOCAL)
    assert breaches(project) == [("new-rule", "bash-make")]


def test_a_glob_in_a_policy_does_not_take_in_a_personal_file(project):
    permit(project, deny=DENY).cases(deny=["rm x"])
    record(project.policy("perms", kind="permissions", files=[".claude/settings*.json"]))
    assert is_as_recorded(permit(project, LOCAL, deny=["Bash(rm x)"]).root)


def test_a_project_within_a_repository_counts_the_files_above_it(tmp_path):
    inner = Project(tmp_path / "repo/apps/web")
    inner.write("rulerent.toml", "")
    inner.write("../../CLAUDE.md", "- Use pnpm.\n")
    git(tmp_path / "repo", "init")
    git(tmp_path / "repo", "add", ".")
    assert 'file = "../../CLAUDE.md"' in record(inner)
    assert gate(inner.root).prefix == "apps/web/"


def test_links_are_followed_within_the_project_only(project, tmp_path):
    project.write("AGENTS.md", "- Use pnpm.\n")
    (project.root / "CLAUDE.md").symlink_to(project.root / "AGENTS.md")
    (project.root / "loop").symlink_to("loop")
    (tmp_path / "outside.md").write_text("- Mine.\n")
    (project.root / "GEMINI.md").symlink_to(tmp_path / "outside.md")
    record(project)
    assert 'file = "CLAUDE.md"' in lock_of(project)
    assert "gemini" not in lock_of(project)
