import pytest
from gates import DENY, SETTINGS, breaches, edit, gate, keep, lock_of, measured, permit, record


@pytest.mark.parametrize(
    ("cases", "expected"),
    [
        ({"ok": ["ls"], "deny": ["dd y", "rm x"]}, []),
        ({"deny": ["rm x", "mkfs z"], "allow": ["ls"]}, []),
        ({"deny": ["rm x"]}, [("case-gone", "ls")]),
        ({"flag": ["rm x"], "ok": ["ls"]}, [("case-relabelled", "rm x")]),
        ({"deny": ["rm x"], "known_gap": ["ls"]}, [("case-relabelled", "ls")]),
    ],
)
def test_a_change_to_the_cases(project, cases, expected):
    record(measured(project))
    assert breaches(project.cases(**cases)) == expected


def test_a_deleted_case_is_shown_at_its_line_in_the_lock(project):
    lines = record(measured(project)).split("\n")
    (breach,) = gate(project.cases(deny=["rm x"]).root).breaches
    assert breach.file == "rulerent.lock"
    assert 'id = "ls"' in lines[breach.line - 1]


def test_a_policy_may_be_renamed_but_not_deleted(project):
    record(measured(project))
    edit(project, "rulerent.toml", '"perms"', '"settings"')
    assert breaches(project) == []
    (project.root / "rulerent.toml").unlink()
    assert ("policy-gone", "perms") in breaches(project)


def test_only_a_new_error_from_scan_fails(project):
    keep(permit(project, deny=["Bash(* && *)"]), "*")
    record(project)
    assert breaches(permit(project, deny=[*DENY, "Bash(* && *)"])) == []
    (breach,) = gate(permit(project, deny=["Bash(* && *)", "Bash(* ; *)"]).root).breaches
    assert (breach.code, breach.file, breach.line, breach.text) == ("new-error", SETTINGS, 5, "Bash(* ; *)")
    assert "operator-in-rule" not in record(permit(project, deny=DENY))


def test_the_ceiling_falls_by_itself_and_rises_only_when_loosened(project):
    long, short = "- Use pnpm.\n- Write tests first.\n", "- Use pnpm.\n"
    project.write("CLAUDE.md", long)
    high = record(project)
    project.write("CLAUDE.md", short)
    low = record(project)
    project.write("CLAUDE.md", long)
    assert breaches(project, record=True) == [("over-ceiling", "claude-code")]
    assert lock_of(project) == low != high
    assert [one.code for one in gate(project.root, record=True, loosen=True).loosened] == ["over-ceiling"]
    assert lock_of(project) == high


def test_the_file_that_grew_is_named_and_a_new_agent_has_no_allowance(project):
    project.write("CLAUDE.md", "- Use pnpm, and write the tests first.\n")
    record(project)
    project.write(".claude/rules/new.md", "- Be brief.\n")
    project.write("GEMINI.md", "- Be brief.\n")
    found = [(one.subject, one.file) for one in gate(project.root).breaches]
    assert found == [("claude-code", ".claude/rules/new.md"), ("gemini", "GEMINI.md")]


def test_recording_refuses_what_the_gate_would_fail(project):
    before = record(measured(project))
    permit(project, deny=[*DENY, "Bash(scp *)"])
    assert breaches(project, record=True) == [("new-rule", "bash-scp")]
    assert lock_of(project) == before
    record(project, loosen=True)
    assert breaches(project) == []


def test_a_case_that_the_model_cannot_decide_passes_only_once_it_is_recorded(project):
    record(measured(project))
    odd = {"tool_name": "SomeNewTool", "tool_input": {}}
    project.cases(deny=["rm x"], ok=["ls", odd])
    assert [code for code, _ in breaches(project)] == ["case-unscored"]
    assert 'outcome = "indeterminate"' in record(project, loosen=True)
    assert breaches(project) == []
