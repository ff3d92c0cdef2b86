"""`build_payload`, `is_called` and `hook_environment` against what the real programs send."""

from pathlib import Path

import pytest
from real.agents.stage import Stage

from rulerent.agents.protocol import AGENTS, EVENTS, build_payload, hook_environment, is_called

MATCHERS = [
    *("", "*", " ", "**", "[", "|", ".*"),
    *("Bash", "bash", "Bas", "Bas.", "as.*", "^Bash$", "Bash*", "Bash(stub *)", "Bash|", " Bash "),
    *("Edit", "Write", "Edit|Write", "^Write$", "MultiEdit", "apply_patch", "shell", "exec_command"),
    *("Edit,Bash", "Edit, Bash", "Edit | Bash", "Edit Bash", "a-b|as", "a-b, Bash"),
    *("(?i)bash", "(?i:bash)", "(?<x>Bash)", "(?P<x>Bash)", "^(?!Read)", "[[:alpha:]]ash"),
    *(r"\ABash", r"^\w+$", "Bash*+"),
]
# These differ from run to run, so only their types are compared.
VARYING = ("prompt_id", "turn_id", "tool_use_id", "duration_ms")

WRITE = {"tool_name": "Write", "tool_input": {"file_path": "sub/../a.txt", "content": "one\ntwo\n"}}
EDIT = {"tool_name": "Edit", "tool_input": {"file_path": "a.txt", "old_string": "one", "new_string": "1"}}
READ = {"tool_name": "Read", "tool_input": {"file_path": "./a.txt"}}
READ_HOME = {"tool_name": "Read", "tool_input": {"file_path": "~/.bash_profile"}}


def predict(stage: Stage, case, event: str, session_id: str = "s") -> dict:
    where = {"cwd": str(stage.project), "home": str(stage.home), "session_id": session_id}
    return build_payload(case, agent=stage.agent, event=event, matcher=None, **where)


def model_call(stage: Stage, case) -> dict:
    """The call that a model would make for the case."""
    if isinstance(case, str):
        return stage.shell_call(case)
    if stage.agent == "claude-code":
        return {"name": case["tool_name"], "input": case["tool_input"]}
    return {"name": "apply_patch", "input": predict(stage, case, "PreToolUse")["tool_input"]["command"]}


def comparable(stage: Stage, payload: dict) -> dict:
    steady = {key: type(value) if key in VARYING else value for key, value in payload.items()}
    if stage.agent == "codex":  # The date is part of the path.
        steady["transcript_path"] = Path(payload["transcript_path"]).parents[3]
    return steady


def shape(value: object) -> object:
    return {key: shape(item) for key, item in value.items()} if isinstance(value, dict) else type(value)


def record(stage: Stage, event: str, cases: list) -> list[dict]:
    stage.run({event: [{"hooks": [stage.recorder("seen")]}]}, [model_call(stage, case) for case in cases])
    return stage.payloads("seen")


@pytest.fixture(params=AGENTS)
def stage(request, tmp_path: Path) -> Stage:
    return Stage(request.param, tmp_path)


def assert_same(stage: Stage, sent: dict, case, event: str) -> None:
    assert comparable(stage, predict(stage, case, event, sent["session_id"])) == comparable(stage, sent)


def test_a_prompt_is_sent_as_the_agent_sends_it(stage):
    (sent,) = record(stage, "UserPromptSubmit", [])
    assert_same(stage, sent, "go", "UserPromptSubmit")


def test_a_tool_call_is_sent_as_the_agent_sends_it(stage):
    cases = (
        ["stub 'a b'", WRITE, EDIT]
        if stage.agent == "codex"
        else ["stub 'a b'", WRITE, READ, EDIT, READ_HOME]
    )
    for case, sent in zip(cases, record(stage, "PreToolUse", cases), strict=True):
        assert_same(stage, sent, case, "PreToolUse")
    assert (stage.project / "a.txt").read_text() == "1\ntwo\n"


def test_a_commands_output_is_sent_as_the_agent_sends_it(stage):
    (sent,) = record(stage, "PostToolUse", ["stub a"])
    stdout = "output of a\n" if stage.agent == "codex" else "output of a"
    case = {"tool_name": "Bash", "tool_input": {"command": "stub a"}, "tool_response": {"stdout": stdout}}
    assert_same(stage, sent, case, "PostToolUse")


def test_a_file_tools_result_has_the_agents_fields(stage):
    cases = [WRITE, EDIT] if stage.agent == "codex" else [WRITE, READ, EDIT]
    for case, sent in zip(cases, record(stage, "PostToolUse", cases), strict=True):
        assert shape(predict(stage, case, "PostToolUse")) == shape(sent)


def test_a_hook_is_called_when_the_agent_calls_it(stage):
    registered = [(event, matcher) for event in EVENTS for matcher in MATCHERS]
    hooks = {event: [] for event in EVENTS}
    for number, (event, matcher) in enumerate(registered):
        hooks[event].append({"matcher": matcher, "hooks": [stage.recorder(str(number))]})
    for event in EVENTS:
        hooks[event].append({"hooks": [stage.recorder("all")]})

    stage.run(hooks, [model_call(stage, case) for case in ("stub a", WRITE)])

    sent = stage.payloads("all")
    assert len(sent) == 5
    wrong = [
        (event, matcher)
        for number, (event, matcher) in enumerate(registered)
        if stage.payloads(str(number))
        != [each for each in sent if is_called(each, agent=stage.agent, event=event, matcher=matcher)]
    ]
    assert wrong == []


def test_a_hook_gets_the_agents_variables(stage):
    stage.run(
        {"UserPromptSubmit": [{"hooks": [{"type": "command", "command": f"env > {stage.log('env')}"}]}]}
    )

    given = dict(line.split("=", 1) for line in stage.logged("env"))
    watched = {name for agent in AGENTS for name in hook_environment(agent, "")}
    assert "PATH" in given
    assert hook_environment(stage.agent, str(stage.project)) == {n: given[n] for n in watched & given.keys()}
