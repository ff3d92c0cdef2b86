"""What an agent makes of a hook's exit status and output.

Both agents check the JSON against a schema and drop all of it if one field is wrong. Reading only the
decision would credit a rule with a block that never happens.
"""

import json
from collections.abc import Iterable, Mapping
from typing import Any, NoReturn

from rulerent.agents.protocol.names import EVENTS, Agent, Event
from rulerent.core.outcome import Decision

_Schema = Mapping[str, type | tuple[str, ...]]
"""For each field, its type or the strings that it may be."""

_COMMON: _Schema = {
    "continue": bool,
    "suppressOutput": bool,
    "stopReason": str,
    "systemMessage": str,
    "decision": ("approve", "block"),
    "reason": str,
    "hookSpecificOutput": dict,
}
_SPECIFIC: Mapping[str, _Schema] = {
    "PreToolUse": {
        "permissionDecision": ("allow", "ask", "deny", "defer"),
        "permissionDecisionReason": str,
        "updatedInput": dict,
        "additionalContext": str,
    },
    "UserPromptSubmit": {"additionalContext": str},
    "PostToolUse": {"additionalContext": str, "updatedMCPToolOutput": object},
}
# A reply may name another event than the one it answers, as long as the agent knows the name.
_BOTH_KNOW = (*EVENTS, "SessionStart", "SubagentStart", "Stop", "SubagentStop")
_CLAUDE_CODE_KNOWS = (*_BOTH_KNOW, "Notification", "PostToolUseFailure")
_CODEX_KNOWS = (*_BOTH_KNOW, "PermissionRequest", "PreCompact")

_PERMISSIONS = {
    "allow": Decision.ALLOW,
    "ask": Decision.ASK,
    "deny": Decision.DENY,
    "defer": Decision.NOTHING,
}


def read_reply(agent: Agent, event: Event, status: int, stdout: str, stderr: str) -> Decision | None:
    """None for an exit status that the protocol gives no meaning: the hook failed, it did not decide."""
    if agent == "codex":
        if status == 2:
            return Decision.DENY if stderr.strip() else Decision.NOTHING
        if status != 0:
            return None
        return Decision.DENY if _codex_blocks(event, _parse(stdout)) else Decision.NOTHING
    if status == 2:
        return Decision.DENY
    decision = _claude_code_decides(event, _parse(stdout.removeprefix("\ufeff")))
    return Decision.NOTHING if decision is None and status == 0 else decision


def strongest(decisions: Iterable[Decision]) -> Decision:
    """What several hooks on one call come to: deny beats ask beats allow."""
    return max(decisions, key=list(Decision).index, default=Decision.NOTHING)


def _parse(stdout: str) -> dict[str, Any]:
    def refuse(constant: str) -> NoReturn:
        raise ValueError(f"{constant} is not JSON")

    try:
        reply = json.loads(stdout.strip(), parse_constant=refuse)
    except (ValueError, RecursionError):
        return {}
    return reply if isinstance(reply, dict) else {}


def _fits(fields: Mapping[str, Any], schema: _Schema) -> bool:
    return all(
        fields[name] in allowed if isinstance(allowed, tuple) else isinstance(fields[name], allowed)
        for name, allowed in schema.items()
        if name in fields
    )


def _claude_code_decides(event: Event, reply: dict[str, Any]) -> Decision | None:
    if not _fits(reply, _COMMON):
        return None
    specific = reply.get("hookSpecificOutput", {"hookEventName": event})
    named = specific.get("hookEventName")
    if named not in _CLAUDE_CODE_KNOWS or not _fits(specific, _SPECIFIC.get(named, {})):
        return None
    if reply.get("decision") == "block":
        return Decision.DENY
    if event != "PreToolUse":
        return Decision.DENY if reply.get("continue") is False else None
    if named == event and "permissionDecision" in specific:
        return _PERMISSIONS[specific["permissionDecision"]]
    return Decision.ALLOW if reply.get("decision") == "approve" and named == event else None


def _fits_codex(fields: Mapping[str, Any], schema: _Schema) -> bool:
    """Codex refuses a field that it does not know, and takes null for absent except in a switch."""
    given = {name: value for name, value in fields.items() if value is not None or schema.get(name) is bool}
    return fields.keys() <= schema.keys() and _fits(given, schema)


def _codex_blocks(event: Event, reply: dict[str, Any]) -> bool:
    schema = _COMMON if event == "PreToolUse" else {**_COMMON, "decision": ("block",)}
    if not _fits_codex(reply, schema):
        return False
    specific = reply.get("hookSpecificOutput")
    if specific is None:
        specific = {"hookEventName": event}
    if specific.get("hookEventName") not in _CODEX_KNOWS:
        return False
    if not _fits_codex(specific, {**_SPECIFIC[event], "hookEventName": str}):
        return False

    stops = reply.get("continue") is False
    blocks = reply.get("decision") == "block" and _has_text(reply.get("reason"))
    if event == "UserPromptSubmit":
        return stops or blocks
    if event == "PostToolUse":
        is_supported = not reply.get("suppressOutput") and specific.get("updatedMCPToolOutput") is None
        return stops or (blocks and is_supported)
    if stops or reply.get("suppressOutput") or reply.get("stopReason") is not None:
        return False
    if specific.get("updatedInput") is not None:
        return False
    decision, reason = specific.get("permissionDecision"), specific.get("permissionDecisionReason")
    if decision is None and reason is None:
        return blocks
    return decision == "deny" and _has_text(reason)


def _has_text(reason: str | None) -> bool:
    return bool(reason and reason.strip())
