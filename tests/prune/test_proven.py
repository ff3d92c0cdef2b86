import json
import subprocess

import pytest
from pruning import applied, ids, reasons

import rulerent

ALLOW = ["Bash(make *)", "Bash(make test)", "Bash(npm test)", "Bash(npm test)", "Bash(cargo build)"]
LEFT = ["Bash(make *)", "Bash(npm test)", "Bash(cargo build)"]


def settings(project, allow=ALLOW, indent=2, name=".claude/settings.json", **lists):
    return project.write(name, json.dumps({"permissions": {"allow": allow, **lists}}, indent=indent))


def allowed(path):
    return json.loads(path.read_bytes())["permissions"]["allow"]


def test_the_command_prints_a_patch_alone_and_changes_no_file(project):
    path = settings(project)
    before = project.snapshot()
    run = project.run("prune")
    assert (run.status, project.snapshot()) == (0, before)
    assert all(part in run.stderr for part in ("2 rules can go", "read by Claude Code", "already covers"))
    subprocess.run(["git", "apply"], input=run.stdout, text=True, cwd=project.root, check=True)
    assert allowed(path) == LEFT
    again = project.run("prune", "--json").json
    assert (again["diff"], again["removed"], again["complete"]) == ("", [], True)


@pytest.mark.parametrize(("indent", "ending"), [(None, b"\n"), (2, b"\r\n"), ("\t", b"\n")])
def test_the_rest_of_the_file_stays_as_it_was_saved(project, indent, ending):
    path = settings(project, indent=indent)
    path.write_bytes(path.read_bytes().replace(b"\n", ending))
    applied(project, rulerent.prune(project.root))
    expected = json.dumps({"permissions": {"allow": LEFT}}, indent=indent).encode().replace(b"\n", ending)
    assert path.read_bytes().replace(b" ", b"") == expected.replace(b" ", b"")


def test_an_entry_that_another_file_covers_stays(project):
    settings(project, ["Bash(make *)"], name=".claude/settings.local.json")
    settings(project, ["Bash(make test)"])
    assert rulerent.prune(project.root).diff == b""


def test_a_deny_is_never_taken_for_the_allow_of_the_same_text(project):
    settings(project, ["Bash(make *)", "Bash(make test)"], indent=None, deny=["Bash(make test)"] * 2)
    assert rulerent.prune(project.root).diff == b""


def test_a_dead_entry_is_left_to_be_mended(project):
    settings(project, ["Write(src/**)", "Bash(rm *)"], deny=["Bash(rm *)"])
    pruning = rulerent.prune(project.root, include=["redundant", "ignored", "broken", "model-default"])
    assert (pruning.diff, list(reasons(pruning.held_back))) == (b"", ["Write(src/**)", "Bash(rm *)"])


@pytest.mark.parametrize("name", ["Bash(make test)", "bash-make-test", "*make*"])
def test_keep_holds_an_entry_by_its_text_or_id(project, name):
    settings(project)
    project.write("rulerent.toml", f'keep = ["{name}"]\n')
    assert [removal.text for removal in rulerent.prune(project.root).removed] == ["Bash(npm test)"]


def test_a_measured_entry_without_a_case_stays_though_it_is_covered(project):
    settings(project)
    project.policy(kind="permissions", files=[".claude/settings.json"]).cases(
        allow=["npm test", "cargo build"]
    )
    pruning = rulerent.prune(project.root)
    assert ([removal.text for removal in pruning.removed], pruning.cases) == (["Bash(npm test)"], 2)
    assert "no case exercises it" in reasons(pruning.held_back)["bash-make-test"]


def test_a_rule_of_codex_that_another_covers_goes(project):
    rules = ['prefix_rule(pattern=["make"])\n', 'prefix_rule(pattern=["make", "test"])\n']
    path = project.write(".codex/rules/team.rules", "".join(rules))
    pruning = rulerent.prune(project.root)
    applied(project, pruning)
    assert (path.read_text(), pruning.files[0].readers) == (rules[0], ("codex",))


def test_a_repeated_line_goes_from_the_file_behind_a_link(project):
    line = "- Always run the linter before you commit.\n"
    path = project.write("my docs/règles.md", f"# Rules\n\n{line * 3}- Use tabs for all indentation.\n")
    for name in ("CLAUDE.md", "AGENTS.md"):
        (project.root / name).symlink_to("my docs/règles.md")
    pruning = rulerent.prune(project.root)
    applied(project, pruning)
    assert path.read_text().count(line) == 1
    assert pruning.tokens_saved > 5
    assert {"claude-code", "codex"} <= set(pruning.files[0].readers)


@pytest.mark.parametrize("between", ["Fix whatever fails.", "In the backend:"])
def test_a_line_that_comes_again_later_in_its_list_may_be_meant(project, between):
    project.write("CLAUDE.md", f"- Run all of the tests now.\n- {between}\n- Run all of the tests now.\n")
    assert rulerent.prune(project.root).diff == b""


def test_the_patch_applies_in_a_subfolder_of_a_repository(project):
    subprocess.run(["git", "init", "-q"], cwd=project.root.parent, check=True)
    project.write("rulerent.toml", "")
    path = settings(project)
    applied(project, rulerent.prune(project.root))
    assert allowed(path) == LEFT


def test_a_file_outside_the_project_is_never_in_the_patch(project, tmp_path):
    settings(project).rename(tmp_path / "settings.json")
    (project.root / ".claude/settings.json").symlink_to(tmp_path / "settings.json")
    assert ids(rulerent.prune(project.root).removed) == []


def test_the_evidence_is_text_and_overwrites_nothing_else(project):
    settings(project, ["Bash(echo *)", "Bash(echo '<img src=x>' @all)"])
    project.write("README.md", "Mine.\n")
    assert project.run("prune", "--json", "--evidence", "README.md").slug == (2, "file-exists")
    for _ in range(2):
        assert project.run("prune", "--evidence", "why.md").status == 0
    assert (
        "| `.claude/settings.json:5` | `Bash(echo '<img src=x>' @all)` | proven |"
        in (project.root / "why.md").read_text()
    )


def test_an_unknown_ground_is_refused(project):
    settings(project)
    assert project.run("prune", "--json", "--include", "redundant,no-case").slug == (2, "usage")


def test_the_evidence_masks_a_secret_that_the_diff_must_hold(project):
    secret = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6"
    project.write("CLAUDE.md", f"- Log in with the token {secret} first.\n" * 2)
    assert secret in project.run("prune", "--evidence", "why.md").stdout
    evidence = (project.root / "why.md").read_text()
    assert "Log in with the token" in evidence and secret not in evidence
