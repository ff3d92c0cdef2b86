"""The calls in a Codex log. A line's meaning depends on those before it."""

import re
import shlex
from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from urllib.parse import unquote

from rulerent.agents.logs.code_mode import Scripts, refusal, shell_input, within
from rulerent.agents.logs.records import (
    BadLine,
    Record,
    arguments,
    decode,
    expect,
    name_in,
    optional,
    text_of,
    time_of,
)
from rulerent.core.traffic import Ending, LoggedCall, LoggedFate, Reading

_SHELL_TOOLS = ("exec_command", "shell", "shell_command", "container.exec", "Bash")
_FOLLOW_UPS = ("write_stdin", "wait")
"""They go on with an earlier call, and are none themselves."""
_SHELL = re.compile(r"(?:.*/)?(?:ba|z|da)?sh")


class CodexLog:
    def __init__(self, reading: Reading) -> None:
        self._cwd: str | None = None
        self._branch: str | None = None
        self._scripts = Scripts(reading)
        self._direct: deque[str] = deque(maxlen=1000)
        """The ids of the latest commands that were called without a script. Their events add nothing."""

    def read_line(self, record: Record) -> Iterator[LoggedCall | Ending]:
        kind = record["type"]
        if kind not in ("session_meta", "turn_context", "response_item", "event_msg"):
            return
        payload = expect(record["payload"], dict)
        if kind == "response_item":
            yield from self._response(record, payload)
        elif kind == "event_msg":
            yield from self._event(record, payload)
        else:
            self._cwd = optional(payload.get("cwd")) or self._cwd
            if isinstance(git := payload.get("git"), dict):
                self._branch = optional(git.get("branch"))

    def close(self) -> Iterator[LoggedCall]:
        return self._scripts.close()

    def _response(self, record: Record, item: Record) -> Iterator[LoggedCall | Ending]:
        kind = item.get("type")
        if kind == "function_call":
            yield from self._function(record, item)
        elif kind == "local_shell_call":
            yield self._shell(record, name_in(item, "call_id"), expect(item.get("action"), dict))
        elif kind == "custom_tool_call":
            source = expect(item.get("input"), str)
            call = self._call(record, name_in(item, "call_id"), name_in(item, "name"), {"command": source})
            yield from self._scripts.start(call, source) if call.tool == "exec" else [call]
        elif kind in ("function_call_output", "custom_tool_call_output"):
            called, output = name_in(item, "call_id"), text_of(item.get("output"))
            yield from self._scripts.finish(called, output)
            yield Ending(called, refusal(output) or "ran")

    def _function(self, record: Record, item: Record) -> Iterator[LoggedCall]:
        called, name = name_in(item, "call_id"), name_in(item, "name")
        given = arguments(decode(expect(item.get("arguments"), str).encode()))
        if name in _SHELL_TOOLS:
            yield self._shell(record, called, given)
        elif name == "apply_patch":
            yield self._call(record, called, name, {"command": name_in(given, "input")})
        elif name not in _FOLLOW_UPS:
            server = optional(item.get("namespace")) or ""
            prefix = f"{server.removesuffix('__')}__" if server.startswith("mcp__") else ""
            yield self._call(record, called, prefix + name, given)

    def _shell(self, record: Record, called: str, given: Record) -> LoggedCall:
        command = given.get("cmd", given.get("command"))
        workdir = optional(given.get("workdir") or given.get("working_directory"))
        if isinstance(command, list) and len(command) == 2 and command[0] == "apply_patch":
            call = self._call(record, called, "apply_patch", {"command": expect(command[1], str)})
        else:
            call = self._call(record, called, "Bash", shell_input(_shell_line(command), given))
        self._direct.append(called)
        return replace(call, cwd=within(self._cwd, workdir))

    def _event(self, record: Record, event: Record) -> Iterator[LoggedCall]:
        item = event.get("item") if event.get("type") == "item_completed" else None
        if not isinstance(item, dict) or item.get("type") != "CommandExecution":
            return
        called = name_in(item, "id")
        # No rule is asked about what the user types, or about input to a running command.
        if called in self._direct or item.get("source") in ("user_shell", "unified_exec_interaction"):
            return
        call = self._call(record, called, "Bash", {"command": _shell_line(item.get("command"))})
        cwd = optional(item.get("cwd")) or self._cwd
        if cwd and cwd.startswith("file://"):
            cwd = unquote(cwd.removeprefix("file://"))
        fate: LoggedFate = (
            "ran" if item.get("exit_code") is not None and item.get("status") != "declined" else "declined"
        )
        yield self._scripts.executed(replace(call, cwd=cwd, fate=fate))

    def _call(self, record: Record, called: str, tool: str, given: Record) -> LoggedCall:
        return LoggedCall(called, "codex", tool, given, self._cwd, time_of(record), self._branch, self._cwd)


def _shell_line(command: object) -> str:
    if isinstance(command, str):
        return command
    words = [expect(word, str) for word in expect(command, list)]
    if not words:
        raise BadLine
    is_wrapped = len(words) == 3 and _SHELL.fullmatch(words[0]) and words[1] in ("-lc", "-c")
    return words[2] if is_wrapped else shlex.join(words)
