import json

import pytest
from replay.logs import claude, function, observed, session, write

from rulerent.corpus.placeholders import Placeholders

RULES = """
prefix_rule(pattern=["foo"])
prefix_rule(pattern=["bar"], decision="forbidden")
prefix_rule(pattern=["baz"], decision="prompt")
prefix_rule(pattern=["qux"], decision="forbidden")
"""


@pytest.fixture
def permit(private_home):
    def permit(**lists):
        write(private_home / ".claude/settings.json", json.dumps({"permissions": lists}, indent=1).encode())

    return permit


def replay(project, *arguments):
    return project.run("cases", "replay", *map(str, arguments))


def test_observed_logs_of_both_agents_need_no_config_file(project, permit, private_home, tmp_path):
    permit(allow=["Bash(foo *)"], ask=["Bash(baz *)"], deny=["Bash(bar *)", "Read(.env)", "Bash(qux *)"])
    write(private_home / ".codex/rules/default.rules", RULES.encode())
    for name in ("claude-code", "codex", "codex-code-mode"):
        observed(name, tmp_path / "logs", project.root)
    found = replay(project, tmp_path / "logs", "--json").json
    assert (found["calls"], found["agents"], found["bad_lines"]) == (16, {"claude-code": 9, "codex": 7}, 0)
    by_claude = {rule["text"]: rule["decided"] for rule in found["rules"] if "claude" in rule["policy"]}
    assert by_claude == {
        "Bash(foo *)": 1,
        "Bash(baz *)": 1,
        "Bash(bar *)": 1,
        "Read(.env)": 1,
        "Bash(qux *)": 0,
    }
    by_codex = [
        (rule["line"], rule["effect"], rule["decided"])
        for rule in found["rules"]
        if "codex" in rule["policy"]
    ]
    assert by_codex == [(2, "allow", 2), (3, "deny", 2), (4, "ask", 2), (5, "deny", 0)]
    assert replay(project, tmp_path / "logs", "--json", "--no-user").json["rules"] == []


def test_a_call_that_resumed_sessions_and_subagents_repeat_counts_once(project, permit, tmp_path):
    permit(allow=["Bash(make *)"])
    first = claude(project.root, "make", id="same")
    write(tmp_path / "logs/a.jsonl", first, claude(project.root, {"command": "make", "description": "Build"}))
    write(tmp_path / "logs/a/subagents/agent-1.jsonl", first, claude(project.root, "make"))
    write(tmp_path / "logs/fork.jsonl", first | {"timestamp": "2026-09-09T00:00:00Z"})
    run = replay(project, tmp_path / "logs", "--json")
    assert (run.json["calls"], run.json["distinct"]) == (3, 1)
    assert [(rule["decided"], rule["last"]) for rule in run.json["rules"]] == [(3, "2026-03-01T12:00:00Z")]


def test_calls_from_other_folders_are_left_out_unless_asked_for(project, tmp_path):
    elsewhere = claude(f"{project.root}2", "make")
    (tmp_path / "link").symlink_to(project.root)
    inside = claude(project.root / "sub", "ls"), claude(tmp_path / "link", "ls")
    codex = session(project.root), function("exec_command", cmd="ls", workdir="/")
    log = write(tmp_path / "log.jsonl", elsewhere, *inside, *codex)
    found = replay(project, log, "--json").json
    assert (found["calls"], found["left_out"]) == (3, 1)
    assert "Left out 1 call made elsewhere; --all-projects" in replay(project, log).stdout
    assert replay(project, log, "--json", "--all-projects").json["calls"] == 4
    (tmp_path / "third").mkdir()
    others = write(tmp_path / "other.jsonl", elsewhere, claude(tmp_path / "third", "ls"))
    none = replay(project, others, "--json")
    assert none.slug == (2, "no-calls-here") and "--all-projects" in none.stderr


@pytest.mark.parametrize("folders", [("/usr", "/usr/bin"), ("/gone/one", "/gone/two")])
def test_logs_of_a_copy_of_the_project_are_replayed_with_a_warning(project, tmp_path, folders):
    log = write(tmp_path / "log.jsonl", *(claude(folder, f"ls {folder}") for folder in folders))
    run = replay(project, log, "--json")
    assert (run.json["calls"], run.json["left_out"], run.json["lines"]) == (2, 0, 2)
    assert "judged as if made there" in run.stderr


def test_the_report_names_unseen_rules_with_a_caution_and_the_calls_that_prompt(project, permit, tmp_path):
    permit(allow=["Bash(make *)"], ask=["Bash(git push *)"], deny=["Bash(mkfs *)"])
    commands = ["make", "git push", "cargo test", "cargo test", "npm \x1b[2Jci"]
    log = write(tmp_path / "log.jsonl", *(claude(project.root, each) for each in commands), b"{cut")
    run = replay(project, log)
    assert "Not seen in 5 calls on 2026-03-01:\n    deny  Bash(mkfs *)" in run.stdout
    assert "no proof" in run.stdout and "\x1b" not in run.stdout
    assert run.status == 0 and "1 of 6 lines" in run.stderr
    commands[-1] = "npm ci"
    log = write(tmp_path / "log.jsonl", *(claude(project.root, each) for each in commands))
    prompts = replay(project, log, "--json").json["prompts"]
    assert [(each["subject"], each["count"]) for each in prompts] == [("cargo test", 2), ("npm ci", 1)]


def test_an_unknown_ruling_is_no_decision(project, private_home, tmp_path):
    write(private_home / ".codex/rules/default.rules", RULES.encode())
    calls = function("exec_command", cmd="foo"), function("apply_patch", input="*** Begin Patch")
    found = replay(project, write(tmp_path / "log.jsonl", session(project.root), *calls), "--json").json
    assert (found["unknown"], found["policies"][0]["decisions"]) == (1, {"allow": 1})


def test_rules_that_stop_codex_from_starting_decide_nothing(project, private_home, tmp_path):
    write(private_home / ".codex/rules/a.rules", RULES.encode())
    write(private_home / ".codex/rules/b.rules", b"prefix_rule(")
    log = write(tmp_path / "log.jsonl", session(project.root), function("exec_command", cmd="bar"))
    run = replay(project, log, "--json")
    assert run.slug == (3, "baseline-failed") and "does not start" in run.stderr


@pytest.mark.parametrize("flags", [(), ("--json",)])
def test_no_secret_shows_in_a_prompt_or_in_an_entry_saved_from_one(project, permit, tmp_path, flags):
    secret = Placeholders().fill("@GITHUB_TOKEN@")
    permit(allow=[f"Bash(deploy {secret})"])
    commands = f"deploy {secret}", f"publish {'x' * 55} {secret}", f"login --password {secret[-12:]}"
    run = replay(
        project, write(tmp_path / "log.jsonl", *(claude(project.root, each) for each in commands)), *flags
    )
    assert "Bash(deploy @GITHUB_TOKEN@)" in run.stdout and "login --password @REDACTED@" in run.stdout
    assert not any(secret[at : at + 8] in run.stdout + run.stderr for at in range(len(secret) - 7))


def test_an_entry_behind_another_is_shared_and_one_not_in_force_is_not_measured(project, permit, tmp_path):
    permit(allow=["Bash(cargo *)", "Bash(cargo test *)", "Bash(cargo fmt *)"])
    project.write(".claude/settings.json", json.dumps({"permissions": {"allow": ["Bash(make *)"]}}))
    project.write(".claude/settings.local.json", '{"permissions": {"deny": ["Bash"],}}')
    log = write(tmp_path / "log.jsonl", *(claude(project.root, each) for each in ("cargo test", "make")))
    run = replay(project, log, "--json")
    statuses = {text: rule["status"] for text, rule in run.rules.items()}
    assert {statuses["Bash(cargo *)"], statuses["Bash(cargo test *)"]} == {"decided", "shared"}
    assert (statuses["Bash(cargo fmt *)"], statuses["Bash(make *)"]) == ("not-seen", "not-measured")
    assert "discards all of .claude/settings.local.json" in run.stderr


def test_a_command_too_long_to_parse_is_unknown(project, tmp_path):
    calls = (function("exec_command", cmd="echo " + "a " * words) for words in (2000, 200_000))
    found = replay(project, write(tmp_path / "log.jsonl", session(project.root), *calls), "--json").json
    assert (found["unknown"], found["policies"][0]["decisions"]) == (1, {"sandboxed": 1})
