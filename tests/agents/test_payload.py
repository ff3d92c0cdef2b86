import shlex

import pytest

from rulerent.agents.protocol import AGENTS, EVENTS, build_payload, hook_environment
from rulerent.core.case import strings_in
from rulerent.core.errors import InputError

LS = {"tool_name": "Bash", "tool_input": {"command": "ls"}}


def build(case, event=None, matcher=None, agent="claude-code"):
    return build_payload(case, agent=agent, event=event, matcher=matcher, cwd="/p", home="/h", session_id="s")


def test_a_string_is_a_whole_bash_call():
    payload = build("ls")
    assert payload.items() >= {**LS, "hook_event_name": "PreToolUse", "cwd": "/p", "session_id": "s"}.items()
    assert payload["transcript_path"] == "/h/.claude/projects/-p/s.jsonl"
    assert {"prompt_id", "permission_mode", "effort", "model", "context_window", "tool_use_id"} <= set(
        payload
    )


def test_a_string_is_the_prompt_of_a_prompt_hook():
    payload = build("hello", "UserPromptSubmit")
    assert payload["prompt"] == "hello"
    assert "tool_name" not in payload


def test_a_string_is_both_command_and_output_after_a_call():
    payload = build("ls", "PostToolUse")
    assert (payload["tool_input"]["command"], payload["tool_response"]["stdout"]) == ("ls", "ls")
    assert build("ls", "PostToolUse", agent="codex")["tool_response"] == "ls"


@pytest.mark.parametrize(
    ("case", "registered", "sent"),
    [
        ({**LS, "hook_event_name": "PreToolUse"}, "PostToolUse", "PreToolUse"),
        ({"prompt": "x"}, "PreToolUse", "UserPromptSubmit"),
        ({**LS, "tool_response": "x"}, "PreToolUse", "PostToolUse"),
        (LS, "PostToolUse", "PostToolUse"),
        (LS, "UserPromptSubmit", "PreToolUse"),
        ({"text": "x"}, "UserPromptSubmit", "UserPromptSubmit"),
        ({"text": "x"}, None, "PreToolUse"),
    ],
)
def test_the_case_settles_the_event_before_the_hook_does(case, registered, sent):
    assert build(case, registered)["hook_event_name"] == sent


@pytest.mark.parametrize(
    ("agent", "event", "matcher", "tool"),
    [
        ("claude-code", "PreToolUse", None, "Write"),
        ("claude-code", "PreToolUse", "Bash|Edit", "Edit"),
        ("claude-code", "PreToolUse", "Bash", "Bash"),
        ("claude-code", "PostToolUse", None, "Read"),
        ("claude-code", "PostToolUse", "Bash|WebFetch", "WebFetch"),
        ("claude-code", "PostToolUse", "Bash|Write", "Bash"),
        ("claude-code", "PostToolUse", "Edit|Write", "Write"),
        ("codex", "PreToolUse", "apply_patch", "apply_patch"),
        ("codex", "PreToolUse", "Bash", "Bash"),
        ("codex", "PostToolUse", None, "Bash"),
    ],
)
def test_text_arrives_through_a_tool_that_the_hook_watches(agent, event, matcher, tool):
    payload = build({"text": "needle"}, event, matcher, agent)
    assert payload["tool_name"] == tool
    part = "tool_input" if event == "PreToolUse" else "tool_response"
    assert any("needle" in string for string in strings_in(payload[part]))


def test_text_in_a_command_is_one_quoted_word():
    text = "it's $(here); and\nmore"
    assert shlex.split(build({"text": text}, "PreToolUse", "Bash")["tool_input"]["command"]) == ["echo", text]


def test_a_cases_own_fields_win_over_the_defaults():
    case = {**LS, "permission_mode": "plan", "agent_id": "a", "tool_response": {"stderr": "oops"}}
    payload = build(case)
    assert (payload["permission_mode"], payload["agent_id"]) == ("plan", "a")
    assert (payload["tool_response"]["stderr"], payload["tool_response"]["stdout"]) == ("oops", "")


@pytest.mark.parametrize(
    ("path", "sent"), [(".env", "/p/.env"), ("~/.ssh/id", "/h/.ssh/id"), ("../x", "/x"), ("/etc/x", "/etc/x")]
)
def test_a_file_path_is_resolved_as_claude_code_resolves_it(path, sent):
    case = {"tool_name": "Read", "tool_input": {"file_path": path}}
    assert build(case)["tool_input"] == {"file_path": sent}
    assert case["tool_input"] == {"file_path": path}


def test_codex_is_sent_its_own_tools_in_place_of_claude_codes():
    write = build(
        {"tool_name": "Write", "tool_input": {"file_path": "a", "content": "x\ny\n"}}, agent="codex"
    )
    read = build({"tool_name": "Read", "tool_input": {"file_path": "a b"}}, agent="codex")
    assert write["tool_name"] == "apply_patch"
    assert write["tool_input"] == {"command": "*** Begin Patch\n*** Add File: a\n+x\n+y\n*** End Patch\n"}
    assert (read["tool_name"], read["tool_input"]) == ("Bash", {"command": "cat 'a b'"})


@pytest.mark.parametrize(
    "case",
    [
        {},
        {"command": "ls"},
        {"text": 5},
        {"prompt": None},
        {"tool_input": {"command": "ls"}},
        {"tool_name": "Bash", "command": "ls"},
        {"tool_name": "Bash", "tool_input": "ls"},
        {"tool_name": "WebFetch", "prompt": "x"},
        {"prompt": "x", "hook_event_name": "PreToolUse"},
        {**LS, "hook_event_name": "Stop"},
        {**LS, "hook_event_name": ["PreToolUse"]},
        {**LS, "cwd": 5},
    ],
    ids=str,
)
@pytest.mark.parametrize("event", [None, *EVENTS])
@pytest.mark.parametrize("agent", AGENTS)
def test_a_senseless_mapping_is_refused(agent, event, case):
    with pytest.raises(InputError) as caught:
        build(case, event, agent=agent)
    assert (caught.value.slug, caught.value.file) == ("bad-hook-input", None)


def test_only_claude_code_tells_a_hook_where_the_project_is():
    assert hook_environment("claude-code", "/p")["CLAUDE_PROJECT_DIR"] == "/p"
    assert hook_environment("codex", "/p") == {}
