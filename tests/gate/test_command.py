import json

from gates import DENY, SETTINGS, git, measured, permit, record

from rulerent.cli.main import main


def run(project, capsys, *arguments):
    status = main([*arguments, "-C", str(project.root)])
    return status, *capsys.readouterr()


def test_from_scan_to_a_gate_that_names_the_new_rule(project, capsys):
    git(permit(project, deny=[*DENY, DENY[0]]).root, "init")
    assert run(project, capsys, "scan")[0] == 0
    project.write("cut.patch", run(project, capsys, "prune")[1])
    git(project.root, "apply", "cut.patch")
    assert run(project, capsys, "gate")[0] == 2
    assert run(project, capsys, "gate", "--record")[0] == 0
    assert run(project, capsys, "gate")[0] == 0
    permit(project, deny=[*DENY, "Bash(scp *)"])
    status, text, _ = run(project, capsys, "gate")
    assert (status, text.split("\n")[0]) == (1, f"FAIL {SETTINGS}:6  bash-scp  [new-rule]")
    document = json.loads(run(project, capsys, "gate", "--json")[1])
    assert not document["gate"]["passed"]
    assert [(one["code"], one["text"]) for one in document["breaches"]] == [("new-rule", "deny Bash(scp *)")]


def test_config_text_stays_text_for_github(project, capsys, tmp_path):
    measured(project).policy("::stop-commands::x", kind="permissions", files=[SETTINGS])
    record(project)
    permit(project, deny=[*DENY, "Bash(a\n::add-mask::b\r::c ##[error]d %0A <img src=x> | @team \x1b[2J)"])
    project.write(".claude/rules/a,line=9::b\n::c%.md", "- Be brief.\n")
    summary = tmp_path / "summary.md"
    for flags in (["--json"], [], ["--format", "github", "--summary", str(summary)]):
        status, stdout, stderr = run(project, capsys, "gate", *flags)
        commands = [line for line in (stdout + stderr).splitlines() if line.lstrip().startswith("::")]
        assert status == 1
        assert "##[" not in stdout + stderr
        assert "\x1b" not in stdout + stderr
        assert bool(commands) == ("github" in flags)
    assert all(line.startswith(("::error file=.claude/", "::warning title=rulerent::")) for line in commands)
    assert any("%250A" in line for line in commands)
    assert any("file=.claude/rules/a%2Cline=9%3A%3Ab\\n%3A%3Ac%25.md,line=1," in line for line in commands)
    assert "<img" not in summary.read_text().replace("\\<img", "")
    assert "gate: failed" in summary.read_text()


def test_an_error_is_annotated_too(project, capsys, tmp_path):
    status, stdout, _ = run(project, capsys, "gate", "--format", "github", "--summary", str(tmp_path / "s"))
    assert status == 2
    assert stdout.startswith("::error title=rulerent no-lock::")
    assert "no answer" in (tmp_path / "s").read_text()
