"""A report is shared, so no format holds anything of the machine, the user or a secret."""

import json

import pytest
from reported import measured_prose

import rulerent
from rulerent.experiments.overview import overview
from rulerent.reports.html import html_report
from rulerent.reports.markdown_report import markdown_report
from rulerent.reports.sarif import sarif_report

PRIVATE = "Always praise the walrus when you write a commit message for it."
TOKEN = "ghp_" + "Zq7Xw2Kp9Lm4" * 3
SETTINGS = json.dumps({"permissions": {"allow": ["Bash(walrus *)", "Bash(walrus feed *)"]}}, indent=1)


def everything(root, **options):
    result = overview(root, **options)
    return "\n".join(render(result) for render in (html_report, markdown_report, sarif_report)).lower()


@pytest.fixture
def outside(project):
    project.write("CLAUDE.md", "- Use pnpm.\n")
    (path := project.root.parent / "elsewhere").mkdir()
    (path / "notes.md").write_text(f"{PRIVATE}\n\n{PRIVATE}\n")
    (path / "settings.json").write_text(SETTINGS)
    (path / "deny.txt").write_text("walrus\n")
    return path


def link(project, name, target):
    (project.root / name).parent.mkdir(parents=True, exist_ok=True)
    (project.root / name).symlink_to(target)


def grep_policy(project, file):
    project.cases(flag=["x"]).policy(kind="command", files=[file], run=f"grep -f {file}")


WAYS_IN = {
    "linked file": lambda project, far: link(project, ".claude/rules/a.md", far / "notes.md"),
    "linked folder": lambda project, far: link(project, ".claude/rules", far),
    "linked settings": lambda project, far: link(project, ".claude/settings.json", far / "settings.json"),
    "import": lambda project, far: project.write("CLAUDE.md", "- Use pnpm.\n\n@../elsewhere/notes.md\n"),
    "prose files": lambda project, far: project.write("rulerent.toml", f'[prose]\nfiles = "{far}/notes.md"'),
    "policy files": lambda project, far: grep_policy(project, "../elsewhere/deny.txt"),
    "linked policy": lambda project, far: (
        link(project, "a.txt", far / "deny.txt"),
        grep_policy(project, "a.txt"),
    ),
    "ancestor": lambda project, far: (far.parent / "CLAUDE.md").write_text(PRIVATE),
    "local prose": lambda project, far: project.write("CLAUDE.local.md", PRIVATE),
    "local import": lambda project, far: (
        project.write("CLAUDE.local.md", "@mine.md"),
        project.write("mine.md", f"{PRIVATE}\n\n{PRIVATE}\n\n@docs/walrus.md\n"),
    ),
    "local settings": lambda project, far: project.write(".claude/settings.local.json", SETTINGS),
}


@pytest.mark.parametrize("in_larger_repository", [False, True])
@pytest.mark.parametrize("way", WAYS_IN)
def test_nothing_comes_in_from_outside_or_from_the_user(project, outside, way, in_larger_repository):
    if in_larger_repository:
        (outside.parent / ".git").mkdir()
        project.write("rulerent.toml", "")
    WAYS_IN[way](project, outside)
    report = everything(project.root)
    assert "walrus" not in report
    assert str(outside.parent).lower() not in report


def test_personal_files_are_counted_and_can_be_asked_for(project, outside):
    project.write(".claude/settings.local.json", SETTINGS)
    assert "personal files are left out (1)" in everything(project.root)
    assert "walrus" in everything(project.root, personal=True)


def test_the_users_config_stays_out_where_the_project_is_the_home_folder(private_home):
    (private_home / ".claude").mkdir()
    (private_home / ".claude/CLAUDE.md").write_text(PRIVATE)
    (private_home / ".claude/settings.json").write_text(SETTINGS)
    (private_home / "CLAUDE.md").write_text("- Use pnpm.\n")
    report = everything(private_home)
    assert "use pnpm" in report
    assert "walrus" not in report


def test_cases_from_outside_are_counted_but_not_shown(project, outside):
    project.cases("../elsewhere/cases.jsonl", flag=["rm walrus"], ok=["ls"])
    project.deny_list("rm", corpus=["../elsewhere/cases.jsonl"])
    rulerent.ablate(project.root)
    report = everything(project.root)
    assert "1 case would go wrong" in report
    assert "walrus" not in report


def test_replies_are_not_shown_where_the_model_read_a_personal_file(project):
    project.write("CLAUDE.md", "@AGENTS.md\n")
    project.write("CLAUDE.local.md", PRIVATE)
    measured_prose(project, "vital", suffix=" Praise the walrus!")
    assert overview(project.root).summary["load-bearing"] == 1
    assert "walrus" not in everything(project.root)
    assert "praise the walrus!" in everything(project.root, personal=True)


def test_a_secret_is_masked_in_text_ids_partners_cases_and_findings(project):
    project.deny_list(TOKEN, TOKEN[:30], then="password = 'opensesame42'\n").cases(
        flag=[f"echo {TOKEN}"], ok=["ls"]
    )
    entries = [f"Bash(curl -H 'Authorization: Bearer {TOKEN}' *)"] * 2
    project.write(".claude/settings.json", json.dumps({"permissions": {"allow": entries}}))
    rulerent.ablate(project.root)
    result, report = overview(project.root), everything(project.root)
    assert result.findings
    assert result.entries[0].receipt.partners == (result.entries[1].id,)
    assert "@github_token@" in report
    assert "zq7xw2" not in report
    assert "opensesame" not in report


def test_a_masked_key_leaves_the_lines_their_numbers(project):
    key = "\n".join(
        ["-----BEGIN PRIVATE" + " KEY-----", "MIIEvQIBADANBgkqhkiG9w0BAQEFAASC", "-----END PRIVATE KEY-----"]
    )
    project.write("CLAUDE.md", f"{key}\n\n- Use pnpm.\n")
    last = overview(project.root).listings[0].lines[-1]
    assert (last.number, last.pieces[0].rule) == (5, "use-pnpm")
    assert "miievq" not in everything(project.root)


def test_the_paths_of_this_machine_are_masked(project, private_home):
    project.write("CLAUDE.md", f"- Read {project.root}/docs first.\n- Keys are in {private_home}/keys.\n")
    hook = {"type": "command", "command": '"$CLAUDE_PROJECT_DIR"/missing.sh'}
    project.write(".claude/settings.json", json.dumps({"hooks": {"PreToolUse": [{"hooks": [hook]}]}}))
    report = everything(project.root)
    assert overview(project.root).findings
    assert "@project@/docs" in report
    assert "@home@/keys" in report
    assert str(private_home.parent).lower() not in report
    assert private_home.name not in report.replace("@home@", "").replace("home folder", "")
