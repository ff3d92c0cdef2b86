import json

import pytest

from rulerent.agents.protocol import AGENTS, EVENTS, read_reply, strongest
from rulerent.core.outcome import Decision

DENY, NOTHING = Decision.DENY, Decision.NOTHING
BLOCK = {"decision": "block", "reason": "r"}


def permit(decision, **fields):
    specific = {
        "hookEventName": "PreToolUse",
        "permissionDecision": decision,
        "permissionDecisionReason": "r",
    }
    return {"hookSpecificOutput": specific | fields}


@pytest.mark.parametrize(
    ("event", "reply", "by_claude_code", "by_codex"),
    [
        ("PreToolUse", permit("allow"), Decision.ALLOW, NOTHING),
        ("PreToolUse", permit("defer"), NOTHING, NOTHING),
        ("PreToolUse", permit("deny", permissionDecisionReason=""), DENY, NOTHING),
        ("PreToolUse", permit("deny", permissionDecisionReason=None), NOTHING, NOTHING),
        ("PreToolUse", permit("deny", rule="x"), DENY, NOTHING),
        ("PreToolUse", permit("deny", hookEventName="PostToolUse"), NOTHING, DENY),
        ("PreToolUse", permit("deny") | {"decision": "deny"}, NOTHING, NOTHING),
        ("PreToolUse", permit("deny") | {"continue": False}, DENY, NOTHING),
        ("PreToolUse", permit("allow") | BLOCK, DENY, NOTHING),
        ("PreToolUse", permit(["deny"], hookEventName={}), NOTHING, NOTHING),
        ("UserPromptSubmit", BLOCK, DENY, DENY),
        ("UserPromptSubmit", {"decision": "block"}, DENY, NOTHING),
        ("UserPromptSubmit", {"continue": False}, DENY, DENY),
        ("UserPromptSubmit", permit("deny"), NOTHING, NOTHING),
        ("UserPromptSubmit", {"decision": "approve"}, NOTHING, NOTHING),
        ("PostToolUse", BLOCK, DENY, DENY),
        ("PostToolUse", BLOCK | {"systemMessage": None}, NOTHING, DENY),
        ("PostToolUse", BLOCK | {"suppressOutput": True}, DENY, NOTHING),
        ("PostToolUse", [BLOCK], NOTHING, NOTHING),
    ],
)
def test_a_reply_counts_only_where_the_agent_accepts_all_of_it(event, reply, by_claude_code, by_codex):
    assert read_reply("claude-code", event, 0, json.dumps(reply), "") is by_claude_code
    assert read_reply("codex", event, 0, json.dumps(reply), "") is by_codex


@pytest.mark.parametrize("stdout", ["", "{}", '{"decision": "deny"}', '{"systemMessage": "x"}'])
@pytest.mark.parametrize("status", [1, 127, -9])
@pytest.mark.parametrize("event", EVENTS)
@pytest.mark.parametrize("agent", AGENTS)
def test_an_undeclared_status_is_no_decision(agent, event, status, stdout):
    assert read_reply(agent, event, status, stdout, "failed") is None


def test_only_claude_code_reads_a_decision_after_exit_1():
    assert read_reply("claude-code", "PreToolUse", 1, json.dumps(BLOCK), "") is DENY
    assert read_reply("codex", "PreToolUse", 1, json.dumps(BLOCK), "") is None


def test_deeply_nested_output_is_no_decision():
    assert read_reply("claude-code", "PreToolUse", 0, "[" * 100_000, "") is NOTHING


def test_allow_beats_silence_and_no_hook_decides_nothing():
    assert strongest([NOTHING, Decision.ALLOW, NOTHING]) is Decision.ALLOW
    assert strongest([]) is NOTHING
