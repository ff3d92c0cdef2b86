"""Which hooks an agent would run for one tool call."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from rulerent.agents.claude.permissions import Permissions
from rulerent.agents.claude.scopes import SettingsFile
from rulerent.agents.codex.config import read_config
from rulerent.agents.hooks.codex_hooks import user_verdict
from rulerent.agents.hooks.hook import RegisteredHook
from rulerent.agents.hooks.registry import registered_hooks
from rulerent.agents.launch import Launch
from rulerent.agents.protocol import admits
from rulerent.agents.protocol.tools import codex_call
from rulerent.core.explanation import Firing
from rulerent.core.ruling import Ruling

_UNKNOWN = "it depends on the decision"
_EVENTS: Mapping[str, Mapping[str, str | None]] = {
    "allow": {"PreToolUse": None, "PostToolUse": None},
    "ask": {"PreToolUse": None, "PermissionRequest": None, "PostToolUse": "only if the call is approved"},
    "deny": {"PreToolUse": None},
    "unknown": {"PreToolUse": None, "PermissionRequest": _UNKNOWN, "PostToolUse": _UNKNOWN},
}
"""For each decision, the events that follow, with what each depends on."""
_FILE_TOOLS = ("Read", "Edit", "Write", "NotebookEdit")


def claude_firings(
    launch: Launch,
    files: Sequence[SettingsFile],
    permissions: Permissions,
    call: tuple[str, Mapping[str, Any]],
    ruling: Ruling,
) -> list[Firing]:
    tool, tool_input = call
    if _is_refused_first(tool, ruling, files):
        return []
    firings: dict[object, Firing] = {}
    for hook, doubt in _admitted(registered_hooks(launch, "claude-code", settings=files), tool, ruling):
        condition = hook.condition.removesuffix("()") if hook.condition else None
        holds = permissions.condition_holds(condition, tool, tool_input) if condition else True
        if holds is not False:
            # Claude Code runs identical hooks once.
            key = (hook.event, hook.kind, hook.command, condition)
            firings.setdefault(key, _firing(hook, doubt if holds else f"only if {condition} holds"))
    return list(firings.values())


def codex_firings(
    launch: Launch, call: tuple[str, Mapping[str, Any]], ruling: Ruling, trusted: bool | None
) -> list[Firing]:
    if ruling.startup_error:
        return []
    config = read_config(launch)
    tool = codex_call({"tool_name": call[0], "tool_input": call[1]})["tool_name"]

    def review(hook: RegisteredHook) -> str | None:
        if hook.scope == "system":
            return None
        if not launch.user:
            return "only once it is trusted in /hooks"
        if "trusted_hash" in user_verdict(hook, launch, config):
            return "only if it is unchanged since you trusted it"
        return "Codex skips it until you trust it in /hooks"

    hooks = registered_hooks(launch, "codex", trusted=trusted)
    return [_firing(hook, review(hook) or doubt) for hook, doubt in _admitted(hooks, tool, ruling)]


def _admitted(
    hooks: Sequence[RegisteredHook], tool: str, ruling: Ruling
) -> Iterator[tuple[RegisteredHook, str | None]]:
    for event, doubt in _EVENTS[ruling.decision].items():
        for hook in hooks:
            if hook.event == event and admits(hook.matcher, tool, agent=hook.agent):
                yield hook, doubt


def _is_refused_first(tool: str, ruling: Ruling, files: Sequence[SettingsFile]) -> bool:
    """A deny that removes the tool, or covers the path of a file tool, acts before any hook."""
    denies = [rule for file in files for rule in file.permissions.get("deny") or ()]
    deciding = [place.text for place in ruling.rules if ruling.decision == "deny" and place.text in denies]
    return any(tool in _FILE_TOOLS or "(" not in text.removesuffix("(*)") for text in deciding)


def _firing(hook: RegisteredHook, doubt: str | None) -> Firing:
    return Firing(hook.event, hook.kind, hook.place, hook.is_async, doubt)
