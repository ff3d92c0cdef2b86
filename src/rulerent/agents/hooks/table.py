"""The `hooks` table of one file, as the agent reads it: what registers, and what is malformed."""

import json
from collections.abc import Callable, Mapping
from typing import Any

from rulerent.agents.command_line import shell_line
from rulerent.agents.hooks.hook import KNOWN_EVENTS, RegisteredHook
from rulerent.agents.json_position import JsonPath
from rulerent.agents.protocol import Agent
from rulerent.core.agent_titles import TITLES
from rulerent.core.finding import Finding, Place, Severity, finding
from rulerent.core.hints import meant

_REQUIRED: Mapping[str, tuple[str, ...]] = {
    "command": ("command",),
    "prompt": ("prompt",),
    "agent": ("prompt",),
    "http": ("url",),
    "mcp_tool": ("tool", "server"),
}
_OPTIONAL: Mapping[Agent, Mapping[str, type]] = {
    "claude-code": {"if": str, "async": bool, "asyncRewake": bool, "once": bool, "statusMessage": str},
    "codex": {"async": bool, "statusMessage": str},
}
VITAL_EVENTS = ("PreToolUse", "PermissionRequest", "PreSkillShellCommand")
"""Claude Code would rather drop a whole settings file than apply it without one of these hooks."""
_SHAPE = 'Write {"hooks": {EVENT: [{"matcher": "...", "hooks": [{"type": "command", "command": "..."}]}]}}.'


class HookTable:
    def __init__(
        self, agent: Agent, scope: str, shown: str, table: object, line_of: Callable[[JsonPath], int]
    ) -> None:
        self.agent, self.scope, self.shown = agent, scope, shown
        self.hooks: list[RegisteredHook] = []
        self.findings: list[Finding] = []
        self.void: Finding | None = None
        """The first malformed entry that makes the agent drop all of the file's hooks."""
        self.is_toml = shown.endswith(".toml")
        self._line_of = line_of
        if not isinstance(table, dict):
            may_guard = isinstance(table, list) and any(isinstance(item, dict) for item in table)
            if table or agent == "codex":
                self._malformed((), table, "`hooks` is not an object", voids=may_guard or agent == "codex")
            return
        for event, groups in table.items():
            if event not in KNOWN_EVENTS[agent]:
                self._unknown(event, groups)
            elif isinstance(groups, list):
                for number, group in enumerate(groups):
                    self._group(event, number, group)
            elif groups is not None or agent == "codex":
                self._malformed((event,), groups, f"{event} is not a list")

    def stray(self, path: JsonPath) -> None:
        """Takes note of an event's hooks that stand at `path` in the file, outside the table."""
        event = str(path[-1])
        place = Place(self.shown, self._line_of(path), event)
        self._report(place, f"{event} does not stand directly inside `hooks`", voids=event in VITAL_EVENTS)

    def _group(self, event: str, number: int, group: object) -> None:
        at = (event, number)
        fields = self._given(group)
        if fields is None or not isinstance(fields.get("matcher", ""), str):
            fault = "This entry is not an object" if fields is None else "The matcher is not a string"
            self._malformed(at, group, fault)
        elif "hooks" not in fields:
            self._malformed(at, group, "This entry has no `hooks` list", voids=self.agent == "claude-code")
        elif not isinstance(fields["hooks"], list):
            self._malformed(at, group, "`hooks` is not a list")
        else:
            matcher = self._field(fields, "matcher", at)
            for index, hook in enumerate(fields["hooks"]):
                if flaw := self._fault(self._given(hook)):
                    self._malformed((*at, "hooks", index), hook, flaw)
                else:
                    self._register(event, (number, index), matcher, hook)

    def _fault(self, hook: dict[str, Any] | None) -> str | None:
        if hook is None:
            return "This hook is not an object"
        kind, is_codex = hook.get("type"), self.agent == "codex"
        if not isinstance(kind, str) or kind not in _REQUIRED or (is_codex and kind == "http"):
            guess = meant(str(kind), _REQUIRED, cutoff=0.8) if kind != "http" else None
            return "This hook has no known `type`" + (f" (did you mean {guess!r}?)" if guess else "")
        if is_codex and kind in ("prompt", "agent"):
            return None
        wanted = {**_OPTIONAL[self.agent], **dict.fromkeys(_REQUIRED[kind], str)}
        for key, expected in wanted.items():
            is_checked = key in _REQUIRED[kind] or (key in hook and (kind == "command" or key == "if"))
            if is_checked and not isinstance(hook.get(key), expected):
                return f"`{key}` is not {'a string' if expected is str else 'true or false'}"
        timeout = hook.get("timeout", 1)
        if is_codex:
            return None if type(timeout) is int and timeout >= 0 else "`timeout` is not a whole number"
        if type(timeout) not in (int, float) or timeout <= 0:
            return "`timeout` is not a positive number"
        args = hook.get("args", [])
        if kind == "command" and not (isinstance(args, list) and all(type(word) is str for word in args)):
            return "`args` is not a list of strings"
        if kind == "command" and hook.get("shell", "bash") not in ("bash", "powershell"):
            return '`shell` is neither "bash" nor "powershell"'
        return None

    def _register(
        self, event: str, position: tuple[int, int], matcher: Place | None, hook: dict[str, Any]
    ) -> None:
        at, kind = (event, position[0], "hooks", position[1]), hook["type"]
        is_claude = self.agent == "claude-code"
        if not is_claude and kind in ("prompt", "agent"):
            self._malformed(at, hook, f"Codex has no {kind} hooks", voids=False)
            return
        key = _REQUIRED[kind][0]
        has_args = is_claude and kind == "command" and "args" in hook
        text = shell_line([hook[key], *hook["args"]]) if has_args else hook[key]
        self.hooks.append(
            RegisteredHook(
                self.agent,
                self.scope,
                event,
                kind,
                self._place((*at, key), text),
                matcher,
                self._field(hook, "if", at),
                is_async=hook.get("async") is True or (is_claude and hook.get("asyncRewake") is True),
                is_posix=hook.get("shell") != "powershell",
                position=position,
            )
        )

    def _unknown(self, event: str, groups: object) -> None:
        if not (groups and isinstance(groups, list | dict)) or event[:1] in "_$/#":
            return  # A remark, or hooks that were switched off on purpose.
        if self.agent == "codex" and event == "state":
            return
        close = meant(event, sorted(KNOWN_EVENTS[self.agent]), cutoff=0.85)
        is_others = any(event in names for names in KNOWN_EVENTS.values())
        remedy = f"Write {close}." if close and not is_others else "Move them to an event it has."
        consequence = f"{TITLES[self.agent]} has no event {event!r}, so these hooks never run."
        severity = Severity.WARNING if is_others else Severity.ERROR
        self.findings.append(
            finding("hook-unknown-event", severity, self._place((event,), event), consequence, remedy)
        )

    def _malformed(self, at: JsonPath, value: object, fault: str, *, voids: bool = True) -> None:
        is_vital = self.agent == "codex" or not at or at[0] in VITAL_EVENTS
        place = self._place(at, json.dumps(value, ensure_ascii=False, default=str))
        self._report(place, fault, voids=voids and is_vital)

    def _report(self, place: Place, fault: str, *, voids: bool) -> None:
        if not voids:
            effect = f"{TITLES[self.agent]} skips it"
        elif self.agent == "claude-code":
            effect = "Claude Code ignores the whole file, permissions and all"
        else:
            effect = "Codex refuses to start" if self.is_toml else "Codex runs none of the hooks in this file"
        found = finding("hook-malformed", Severity.ERROR, place, f"{fault}, so {effect}.", _SHAPE)
        self.findings.append(found)
        if voids and not self.void:
            self.void = found

    def _given(self, value: object) -> dict[str, Any] | None:
        """Codex takes null for absent."""
        if not isinstance(value, dict):
            return None
        return {key: item for key, item in value.items() if item is not None or self.agent != "codex"}

    def _field(self, holder: Mapping[str, Any], key: str, at: JsonPath) -> Place | None:
        value = holder.get(key)
        return self._place((*at, key), value) if value and isinstance(value, str) else None

    def _place(self, at: JsonPath, text: str) -> Place:
        return Place(self.shown, self._line_of(("hooks", *at)), text)
