"""The tool calls of a Codex session, under Claude Code's names.

Its events and its transcript both leave out a forbidden command that a script of its code mode put together.
Its log has a record of every call, so that is read, and checked against the transcript.
"""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from rulerent.agents.logs.code_mode import refusal
from rulerent.agents.logs.records import Record, optional
from rulerent.core.reply import ToolCall
from rulerent.models.agent.output import table, tool_call
from rulerent.models.agent.seat import Seat

LOG_LEVELS = "error,codex_otel.log_only=info"
_RECORD = re.compile(r'^\S+Z +INFO [^\n]*?codex_otel\.log_only: event\.name="codex\.tool_result" ', re.M)
_FIELD = re.compile(r"(\w+)=(\S*)")
_FILE = re.compile(r"^\*\*\* (Add|Update|Delete) File: (.+)\n(?:\*\*\* Move to: (.+)\n)?", re.M)
_PLUMBING = ("exec", "wait")
"""They run a script, whose calls have records of their own."""
_NAMES = {"update_plan": "TodoWrite", "request_user_input": "AskUserQuestion"}


@dataclass(frozen=True)
class Logged:
    id: str
    tool: str
    given: Record | str
    output: str
    failed: bool

    @property
    def denied(self) -> bool:
        is_refusal = refusal(self.output) is not None or self.output.startswith("approval ")
        return self.failed and is_refusal


def logged_calls(log: str) -> list[Logged]:
    return [_logged(record) for record in _RECORD.split(log)[1:]]


def is_complete(logged: list[Logged], transcript: list[Record]) -> bool:
    if any(call.tool == "exec_command" and _command(call) is None and not call.failed for call in logged):
        return False
    return set(called_ids(transcript)) <= {call.id for call in logged}


def called_ids(transcript: list[Record]) -> Iterator[str]:
    for payload in (table(record, "payload") for record in transcript):
        if payload.get("type") in ("function_call", "custom_tool_call", "local_shell_call"):
            yield str(payload.get("call_id"))
        elif table(payload, "item").get("type") in ("CommandExecution", "FileChange"):
            yield str(payload["item"].get("id"))


def normalised(call: Logged, seat: Seat) -> Iterator[ToolCall]:
    for tool, given in _as_claude_code(call):
        yield tool_call(seat, tool, given, denied=call.denied)


def _logged(record: str) -> Logged:
    head, _, rest = record.partition(" arguments=")
    fields = dict(_FIELD.findall(head))
    tool = fields.get("tool_name", "")
    given, output = _arguments(rest)
    return Logged(fields.get("call_id", ""), tool, given, output, fields.get("success") == "false")


def _arguments(rest: str) -> tuple[Record | str, str]:
    with suppress(ValueError, RecursionError):
        value, end = json.JSONDecoder().raw_decode(rest)
        if isinstance(value, dict):
            return value, rest[end:].lstrip().removeprefix("output=")
    # A patch may itself hold the name of the next field.
    start = max(rest.find("\n*** End Patch"), 0)
    given, _, output = rest[start:].partition(" output=")
    return rest[:start] + given, output


def _command(call: Logged) -> str | None:
    return optional(call.given.get("cmd")) if isinstance(call.given, dict) else None


def _as_claude_code(call: Logged) -> Iterator[tuple[str, Record]]:
    given = call.given if isinstance(call.given, dict) else {"input": call.given}
    if call.tool == "apply_patch":
        yield from _edits(str(given.get("input")))
    elif call.tool == "exec_command" and (command := _command(call)):
        edits = list(_edits(command)) if command.lstrip().startswith("apply_patch") else []
        yield from edits or [("Bash", {"command": command})]
    elif call.tool == "write_stdin":
        # What is typed into a running shell is a command too. Without input, it only waits.
        if typed := (optional(given.get("chars")) or "").strip():
            yield "Bash", {"command": typed}
    elif call.tool == "view_image":
        yield "Read", {"file_path": given.get("path")}
    elif call.tool not in _PLUMBING:
        yield _NAMES.get(call.tool, call.tool), given


def _edits(patch: str) -> Iterator[tuple[str, Record]]:
    parts = _FILE.split(patch)[1:]
    for action, path, moved, body in zip(*(parts[at::4] for at in range(4)), strict=True):
        if action == "Add":
            yield "Write", {"file_path": path.strip(), "content": _marked(body, "+")}
            continue
        change = {"old_string": _marked(body, "-"), "new_string": _marked(body, "+")}
        for name in filter(None, (path, moved)):
            yield "Edit", {"file_path": name.strip(), **change}


def _marked(body: str, mark: str) -> str:
    return "".join(f"{line[1:]}\n" for line in body.split("\n") if line.startswith(mark))
