"""The whole payload that a hook is sent for a case."""

import copy
import re
import shlex
from collections.abc import Mapping
from typing import Any

from rulerent.agents.protocol.matcher import admits
from rulerent.agents.protocol.names import EVENTS, Agent, Event
from rulerent.agents.protocol.tools import claude_code_call, codex_call
from rulerent.core.case import Input, plain_text
from rulerent.core.errors import InputError
from rulerent.core.hints import did_you_mean

# Fixed, so that a case is the same bytes in every trial.
_TURN_ID = "00000000-0000-4000-8000-000000000001"
_FILE = "notes.txt"

_NEEDS_INPUT = ("Bash", "Read", "Write", "Edit", "WebFetch", "apply_patch")


def build_payload(
    input: Input,
    *,
    agent: Agent,
    event: Event | None,
    matcher: str | None,
    cwd: str,
    home: str,
    session_id: str,
) -> dict[str, Any]:
    """`event` and `matcher` are the hook's own; they settle what the input leaves open."""
    text = plain_text(input)
    if isinstance(input, str):
        fields = _fields_for_string(input, event)
    elif text is not None:
        fields = _fields_for_text(text, agent, event, matcher)
    else:
        fields = copy.deepcopy(dict(input))
    fields["hook_event_name"] = sent = _event_of(fields, event)
    _check(fields, sent)
    cwd = fields.get("cwd", cwd)

    if agent == "codex":
        envelope = _codex_envelope(sent, cwd, home, session_id)
    else:
        envelope = _claude_code_envelope(sent, cwd, home, session_id)
    if sent == "UserPromptSubmit":
        return envelope | fields
    call = codex_call(fields) if agent == "codex" else claude_code_call(fields, cwd, home)
    return envelope | fields | call


def _fields_for_string(string: str, event: Event | None) -> dict[str, Any]:
    if event == "UserPromptSubmit":
        return {"prompt": string}
    call = {"tool_name": "Bash", "tool_input": {"command": string}}
    return {**call, "tool_response": {"stdout": string}} if event == "PostToolUse" else call


def _fields_for_text(text: str, agent: Agent, event: Event | None, matcher: str | None) -> dict[str, Any]:
    if event == "UserPromptSubmit":
        return {"prompt": text}

    def call(tool: str, response: object = None, **arguments: str) -> dict[str, Any]:
        fields = {"tool_name": tool, "tool_input": arguments}
        return fields if response is None else {**fields, "tool_response": response}

    writes = [
        call("Write", file_path=_FILE, content=text),
        call("Edit", file_path=_FILE, old_string="TODO", new_string=text),
    ]
    if event == "PostToolUse":
        shell = call("Bash", {"stdout": text}, command=f"cat {_FILE}")
        read = call("Read", {"file": {"content": text}}, file_path=_FILE)
        fetch = call("WebFetch", {"result": text}, url="https://example.com/", prompt="Summarise the page.")
        choices = [shell, *writes] if agent == "codex" else [read, fetch, shell, *writes]
    else:
        shell = call("Bash", command=f"echo {shlex.quote(text)}")
        choices = writes
    for choice in choices:
        tool = codex_call(choice)["tool_name"] if agent == "codex" else choice["tool_name"]
        if admits(matcher, tool, agent=agent):
            return choice
    return shell


def _event_of(fields: Mapping[str, Any], registered: Event | None) -> Event:
    if "hook_event_name" in fields:
        for event in EVENTS:
            if event == fields["hook_event_name"]:
                return event
        given = fields["hook_event_name"]
        remedy = f"Use one of {', '.join(EVENTS)}.{did_you_mean(str(given), EVENTS)}"
        raise _bad(f"names the event {given!r}", remedy)
    if "prompt" in fields:
        return "UserPromptSubmit"
    return "PostToolUse" if "tool_response" in fields or registered == "PostToolUse" else "PreToolUse"


def _check(fields: Mapping[str, Any], event: Event) -> None:
    """A hook passes a payload that it cannot read, so a slip in a case would be scored as a decision."""
    if not isinstance(fields.get("cwd", ""), str):
        raise _bad("has a cwd that is not a string", "Give a path, or leave it out.")
    if event == "UserPromptSubmit":
        if not isinstance(fields.get("prompt"), str):
            raise _bad("has no string for its prompt", 'Write {"prompt": "..."}.')
        if "tool_name" in fields:
            raise _bad("is both a prompt and a tool call", "Put the tool's arguments inside tool_input.")
        return
    tool = fields.get("tool_name")
    if not isinstance(tool, str) or not tool:
        raise _bad(
            f"names no tool for {event} (its keys are {sorted(set(map(str, fields)) - {'hook_event_name'})})",
            'Write a command, {"text": ...}, {"prompt": ...} or {"tool_name": ..., "tool_input": {...}}.',
        )
    may_lack_input = tool not in _NEEDS_INPUT or "tool_response" in fields
    if not isinstance(fields.get("tool_input", {} if may_lack_input else None), Mapping):
        raise _bad(
            f"calls {tool} with no object for tool_input", "Put the tool's arguments inside tool_input."
        )


def _bad(fault: str, remedy: str) -> InputError:
    return InputError(f"The input {fault}, so it cannot be sent to a hook. {remedy}", slug="bad-hook-input")


def _claude_code_envelope(event: Event, cwd: str, home: str, session_id: str) -> dict[str, Any]:
    fields: dict[str, Any] = {
        "session_id": session_id,
        "transcript_path": f"{home}/.claude/projects/{re.sub('[^A-Za-z0-9]', '-', cwd)}/{session_id}.jsonl",
        "cwd": cwd,
        "prompt_id": _TURN_ID,
        "permission_mode": "default",
    }
    if event != "UserPromptSubmit":
        fields |= {
            "effort": {"level": "medium"},
            "model": "claude-opus-5-6",
            "context_window": {"context_window_size": 1_000_000},
            "tool_use_id": "toolu_01",
        }
    return fields | {"duration_ms": 1} if event == "PostToolUse" else fields


def _codex_envelope(event: Event, cwd: str, home: str, session_id: str) -> dict[str, Any]:
    sessions = f"{home}/.codex/sessions/2026/01/01"
    fields = {
        "session_id": session_id,
        "turn_id": _TURN_ID,
        "transcript_path": f"{sessions}/rollout-2026-01-01T00-00-00-{session_id}.jsonl",
        "cwd": cwd,
        "model": "gpt-5.5",
        "permission_mode": "default",
    }
    return fields if event == "UserPromptSubmit" else fields | {"tool_use_id": "call_01"}
