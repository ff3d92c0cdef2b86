"""The calls in a line of a Claude Code log."""

import re

from rulerent.agents.logs.records import (
    Record,
    arguments,
    expect,
    name_in,
    optional,
    text_of,
    time_of,
)
from rulerent.core.traffic import Ending, LoggedCall, LoggedFate

# `toolDenialKind` is no guide: it calls a hook's block a permission rule's, and misses a denied Read.
_REFUSALS: dict[LoggedFate, re.Pattern[str]] = {
    "blocked": re.compile(r"PreToolUse:\S+ hook "),
    "denied": re.compile(r"Permission to use .* has been denied|.*denied by your permission settings", re.S),
    "declined": re.compile(
        r"The user doesn't want to proceed|Claude requested permissions|.*requires approval"
    ),
}


def read_line(record: Record) -> list[LoggedCall | Ending]:
    if record["type"] not in ("assistant", "user"):
        return []
    content = expect(record.get("message"), dict).get("content")
    found: list[LoggedCall | Ending] = []
    for item in [] if isinstance(content, str) else expect(content, list):
        block = expect(item, dict)
        if block.get("type") == "tool_use":
            found.append(_call(record, block))
        elif block.get("type") == "tool_result":
            found.append(Ending(name_in(block, "tool_use_id"), _fate(record, block)))
    return found


def _call(record: Record, block: Record) -> LoggedCall:
    tool, given = name_in(block, "name"), arguments(block.get("input"))
    if tool == "Bash":
        expect(given.get("command"), str)
        # The model words it anew each time, which would make every run of one command a call of its own.
        given.pop("description", None)
    return LoggedCall(
        name_in(block, "id"),
        "claude-code",
        tool,
        given,
        optional(record.get("cwd")),
        time_of(record),
        optional(record.get("gitBranch")),
    )


def _fate(record: Record, block: Record) -> LoggedFate:
    noted = record.get("permissionDecision")
    noted = noted if isinstance(noted, dict) else {}
    if noted.get("decision") == "accept" or not block.get("is_error"):
        return "ran"
    text = text_of(block.get("content"))
    # A command that fails may print any of these sentences itself.
    if text.startswith("Exit code"):
        return "ran"
    for fate, pattern in _REFUSALS.items():
        if pattern.match(text):
            return fate
    if noted.get("decision") != "reject":
        return "unknown"
    return "blocked" if noted.get("source") == "hook" else "declined"
