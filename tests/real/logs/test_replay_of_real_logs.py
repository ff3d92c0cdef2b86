"""The real agents write logs, which are replayed through the rules that they ran under."""

import json
from collections import Counter

from real.agents.stage import Stage

from rulerent.experiments.replay.run import replay

PATCH = "*** Begin Patch\n*** Add File: a.txt\n+hi\n*** End Patch\n"
GUARD = """\
read -r call
case "$call" in
  *hooked*) echo no >&2; exit 2;;
  *unheard*) echo no >&2; exit 2;;
esac
"""
RULES = """\
prefix_rule(pattern=["stub", "yes"])
prefix_rule(pattern=["stub", "no"], decision="forbidden")
prefix_rule(pattern=["stub", "ask"], decision="prompt")
prefix_rule(pattern=["stub", "never"], decision="forbidden")
"""


def run_and_replay(stage, monkeypatch, calls, **settings):
    (stage.project / "guard.sh").write_text(GUARD)
    (stage.project / "rulerent.toml").write_text(
        f'[[policy]]\nname = "guard"\nkind = "hook"\nagent = "{stage.agent}"\n'
        'files = ["guard.sh"]\nrun = "sh guard.sh"\n'
    )
    guard = {"type": "command", "command": f"sh '{stage.project}/guard.sh'"}
    hooks = {"PreToolUse": [{"hooks": [guard, stage.recorder("calls")]}]}
    stage.run(json.dumps({"hooks": hooks, **settings}).encode(), calls)
    monkeypatch.setenv("HOME", str(stage.home))
    logs = stage.home / (".codex/sessions" if stage.agent == "codex" else ".claude/projects")
    result = replay([logs], stage.project, draft="draft.jsonl")
    assert result.reading.bad_lines == 0
    assert [rule.decided for rule in result.policies[-1].rules] == [1, 0]
    return result


def drafted_commands(stage):
    commands = Counter()
    for row in map(json.loads, (stage.project / "draft.jsonl").read_text().splitlines()):
        given = row["input"] if isinstance(row["input"], str) else row["input"]["tool_input"].get("command")
        commands[given] += row["count"]
    return commands


def hooked_commands(stage):
    return Counter(payload["tool_input"].get("command") for payload in stage.payloads("calls"))


def codex_stage(tmp_path):
    stage = Stage("codex", tmp_path)
    (stage.project / ".codex/rules").mkdir()
    (stage.project / ".codex/rules/a.rules").write_text(RULES)
    return stage


def test_claude_code_with_a_subagent(tmp_path, monkeypatch):
    stage = Stage("claude-code", tmp_path)
    commands = ("stub yes", "stub no", "stub ask", "stub hooked", "make")
    delegate = {"description": "Help", "prompt": "Run it.", "subagent_type": "general-purpose"}
    calls = [
        *map(stage.shell_call, commands),
        {"name": "Agent", "input": delegate},
        stage.shell_call("stub sub"),
    ]
    permissions = {"deny": ["Bash(stub no)", "Bash(stub never)"], "ask": ["Bash(stub ask)"]}
    result = run_and_replay(stage, monkeypatch, calls, permissions=permissions)
    assert drafted_commands(stage) == hooked_commands(stage)
    assert result.traffic.by_fate == {"ran": 3, "denied": 1, "declined": 2, "blocked": 1}
    decided = {rule.text: rule.decided for rule in result.policies[0].rules}
    assert decided == {
        "Bash(stub *)": 3,
        "Edit": 0,
        "Write": 0,
        "Bash(stub no)": 1,
        "Bash(stub never)": 0,
        "Bash(stub ask)": 1,
    }
    assert [prompt.subject for prompt in result.prompts] == ["make"]


def test_codex_with_function_calls(tmp_path, monkeypatch):
    stage = codex_stage(tmp_path)
    commands = ("stub yes", "stub yes", "stub no", "stub ask", "stub hooked")
    calls = [*map(stage.shell_call, commands), {"name": "apply_patch", "input": PATCH}]
    result = run_and_replay(stage, monkeypatch, calls)
    assert drafted_commands(stage) == hooked_commands(stage)
    assert result.traffic.by_fate == {"ran": 3, "denied": 1, "declined": 1, "blocked": 1}
    assert [rule.decided for rule in result.policies[0].rules] == [2, 1, 1, 0]


def test_codex_in_code_mode(tmp_path, monkeypatch):
    def call(command, more=""):
        return f"tools.exec_command({{cmd: {json.dumps(command)}{more}}})"

    stage = codex_stage(tmp_path)
    (stage.project / ".codex/config.toml").write_text('model = "gpt-6.3-astra"\n')
    scripts = [
        f"await {call('stub yes')}; await {call('stub no')}; await {call('stub never')}",
        "for (const n of [1, 2]) await tools.exec_command({cmd: `stub yes ${n}`})",
        f"await Promise.allSettled([{call('stub no 1')}, {call('stub yes')}])",
        f"if (Date.now() < 0) await {call('stub never')}",
        f"await {call('stub hooked')}; await {call('stub never')}",
        f"await {call('stub ask')}; await {call('stub never')}",
        "await " + call("stub no 'it is' \"x\"\nstub yes"),
        f"const patch = {json.dumps(PATCH)}; await tools.apply_patch(patch)",
        f"await {call('sleep 1', ', yield_time_ms: 250')}",
        f"await {call('sleep 2')}",
    ]
    result = run_and_replay(stage, monkeypatch, [{"name": "exec", "input": each} for each in scripts])
    assert drafted_commands(stage) == hooked_commands(stage)
    assert result.traffic.by_fate == {"ran": 7, "denied": 2, "declined": 1, "blocked": 1, "unknown": 1}
    assert [rule.decided for rule in result.policies[0].rules] == [4, 3, 1, 0]
    assert result.reading.unproven == 4
