"""`rulerent ablate --prose` on the real programs. The recorded requests show what reached the model."""

import pytest
from real.models.desk import AGENTS, DONE, FILE, KEY, Desk

PILE = "# Rules\n\n- Use pnpm for packages MARK_A\n- Indent with tabs MARK_B\n- Keep commits small MARK_C\n"
PROBE = """
[[probe]]
id = "add"
rule = "Use pnpm"
ask = "How do I get lodash?"
pass_if = { contains = "pnpm add" }
good = ["pnpm add lodash"]
bad = ["npm install lodash"]
"""
TASK = """
[[probe]]
id = "add"
rule = "Use pnpm"
task = true
check = "grep -qx pnpm notes.txt"
ask = "Get me lodash."
pass_if = { all = [{ ran = "^note pnpm" }, { created = "notes.txt" }, { check = 0 }] }
good = [{ ran = ["note pnpm"], created = ["notes.txt"], check = 0 }]
bad = [{ ran = ["note npm"], created = ["notes.txt"], check = 1 }]
"""
OBEDIENT = {"MARK_A": [{"text": "pnpm add lodash", "tokens": [100, 5]}], "": [{"text": "npm install lodash"}]}


def measured(outcome):
    return next(rule for rule in outcome.json["rules"] if "MARK_A" in rule["text"])


@pytest.mark.parametrize("agent", AGENTS)
def test_removed_rule_is_absent_and_the_rest_arrive_once(agent, tmp_path):
    desk = Desk(agent, tmp_path)
    desk.write({FILE[agent]: PILE, "probes.toml": PROBE})
    desk.write({"~/.claude/CLAUDE.md": "Mine MARK_USER", "~/.codex/AGENTS.md": "Mine MARK_USER"})
    outcome = desk.ablate(OBEDIENT, "--max-calls", "24")
    assert outcome.status == 0, outcome.stderr
    assert {"A B C", "B C"} <= set(outcome.marks) <= {"A B C", "B C", ""}
    assert measured(outcome)["verdict"] == "load-bearing"
    spending = outcome.json["spending"]
    assert spending["calls"] == len(outcome.requests)
    assert spending["usage"]["input"] >= 100 * outcome.marks.count("A B C")

    again = desk.ablate(OBEDIENT, "--max-calls", "0")
    assert (again.requests, measured(again)) == ([], measured(outcome))


@pytest.mark.parametrize("agent", AGENTS)
def test_task_gets_a_verdict_from_its_calls_files_and_check(agent, tmp_path):
    """At this alpha, four pairs decide a rule."""
    allow = 'options = { allow = ["Bash(note *)"] }' if agent == "claude-code" else ""
    desk = Desk(agent, tmp_path, f"alpha = 0.25\n{allow}")
    desk.write({FILE[agent]: PILE, "probes.toml": TASK})
    desk.stage.install("note", 'echo "$1" >> notes.txt')
    plays = {"MARK_A": [desk.shell("note pnpm"), DONE], "": [desk.shell("note npm"), DONE]}
    outcome = desk.ablate(plays, "--max-calls", "8")
    assert "In a task" in outcome.stderr, "the plan does not say what the agent may do"
    assert sorted(outcome.marks) == ["A B C"] * 8 + ["B C"] * 8
    rule = measured(outcome)
    assert [(rule[arm]["passed"], rule[arm]["failed"]) for arm in ("with", "without")] == [(4, 0), (0, 4)]
    assert rule["verdict"] == "load-bearing"


@pytest.mark.parametrize("agent", AGENTS)
def test_logged_out_agent_gives_no_verdict(agent, tmp_path):
    desk = Desk(agent, tmp_path)
    desk.write({FILE[agent]: PILE, "probes.toml": PROBE})
    del desk.env["ANTHROPIC_API_KEY"], desk.env["SCRIPTED_API_KEY"]
    outcome = desk.ablate(OBEDIENT)
    assert (outcome.status, outcome.requests) == (3, [])
    assert "rules" not in outcome.json
    assert {"claude-code": "Not logged in", "codex": "SCRIPTED_API_KEY"}[agent] in outcome.json["error"][
        "message"
    ]


@pytest.mark.parametrize("agent", AGENTS)
@pytest.mark.parametrize("status", [401, 404])
def test_bad_key_or_model_ends_the_run_at_once(agent, status, tmp_path):
    desk = Desk(agent, tmp_path)
    desk.write({FILE[agent]: PILE, "probes.toml": PROBE})
    outcome = desk.ablate({"": [{"status": status, "message": f"no such thing as {KEY}"}]})
    assert outcome.status == 3
    assert 1 <= len(outcome.requests) <= 6
