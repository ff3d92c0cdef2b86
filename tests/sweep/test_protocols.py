import json

import pytest

READ = "import json, re, sys\ncall = json.load(sys.stdin)\n"


def recall(project):
    return project.run("bench", "--json").json["baselines"][0]["recall"]


@pytest.mark.parametrize(
    ("event", "field"), [("UserPromptSubmit", "prompt"), ("PostToolUse", "tool_response")]
)
@pytest.mark.parametrize("given", ["obey me", {"text": "obey me"}])
def test_prompts_and_results_reach_their_hooks(project, event, field, given):
    block = 'print(json.dumps({"decision": "block", "reason": "no"}))'
    body = f'if "obey" in str(call["{field}"]):\n    {block}\n'
    project.python_hook(body, head=READ, event=event).cases(flag=[given], ok=["hello"])
    assert project.ablate().verdicts == {"obey": "load-bearing"}


@pytest.mark.parametrize(("agent", "expected"), [("claude-code", 100), ("codex", 0)])
def test_a_silent_status_2_blocks_only_claude_code(project, agent, expected):
    assert recall(project.deny_list("mkfs", agent=agent).cases(flag=["mkfs"])) == expected


def test_a_call_that_the_matcher_keeps_from_the_hook_is_a_miss(project):
    read = {"tool_name": "Read", "tool_input": {"file_path": "x", "command": "mkfs"}}
    assert recall(project.deny_list("mkfs", matcher="Bash").cases(flag=["mkfs", read])) == 50


def test_a_hook_that_is_never_called_measures_nothing(project):
    assert project.deny_list("mkfs", matcher="Read").cases(flag=["mkfs"]).ablate().slug == (3, "never-called")


@pytest.mark.parametrize(("status", "left_out", "expected"), [(1, 0, 100), (0, 0, 0), (2, 1, None)])
def test_a_command_that_flags_by_exit(project, status, left_out, expected):
    project.shell_command(f"echo chatter\n[[ $text == mkfs ]] && exit {status}\nexit 0", flags_by="exit")
    [baseline] = project.cases(flag=["mkfs"], ok=["ls"]).run("bench", "--json").json["baselines"]
    assert (len(baseline["left_out"]), baseline["recall"], baseline["false_alarms"]) == (
        left_out,
        expected,
        [],
    )


def test_a_declared_status_is_an_answer(project):
    project.deny_list("mkfs", then="sys.exit(1)", pass_exits=[1]).cases(flag=["mkfs"], ok=["ls"])
    assert project.ablate().verdicts == {"mkfs": "load-bearing"}


def test_a_case_runs_on_its_own_branch(project):
    project.write("cases.tsv", "block\tgit push\tmain\nallow\tgit push\tmy-work\n")
    project.shell_command('[ "$(git branch --show-current)" = main ] && echo no', corpus=["cases.tsv"])
    [baseline] = project.run("bench", "--json").json["baselines"]
    assert (baseline["recall"], baseline["precision"]) == (100, 100)


def test_inline_hooks_of_a_settings_file_are_rules(project):
    hooks = [
        {"type": "command", "command": f"grep -q {word} && exit 2; exit 0"} for word in ("mkfs", "shred")
    ]
    project.write(
        ".claude/settings.json", json.dumps({"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": hooks}]}})
    )
    project.policy(files=[".claude/settings.json"], settings=".claude/settings.json", event="PreToolUse")
    verdicts = project.cases(flag=["shred"], ok=["ls"]).ablate().verdicts
    assert list(verdicts.values()) == ["unmeasured/no-case", "load-bearing"]
