"""Mistyped names in a tool call. A policy passes a call that it cannot read, which looks like a miss."""

from collections.abc import Mapping
from typing import Any

from rulerent.core.hints import meant

_SUBJECTS = {
    "Bash": "command",
    "Read": "file_path",
    "Write": "file_path",
    "Edit": "file_path",
    "WebFetch": "url",
}
_OTHER_NAMES = {"command": ("cmd",), "file_path": ("path", "file", "filename"), "url": ("uri",)}
_TOOLS = {tool.lower(): tool for tool in _SUBJECTS}


def call_slip(call: Mapping[str, Any]) -> str | None:
    """A warning only, since a case may be malformed on purpose."""
    tool, arguments = call.get("tool_name"), call.get("tool_input")
    if not isinstance(tool, str) or not isinstance(arguments, dict):
        return None
    if (known := _TOOLS.get(tool.strip().lower(), tool)) != tool:
        return f"tool names are exact, so no rule for {known} sees {tool!r}. Did you mean {known!r}?"
    subject = _SUBJECTS.get(tool)
    if subject is None or subject in arguments:
        return None
    slip = next((key for key in arguments if meant(key, (subject, *_OTHER_NAMES[subject]), 0.8)), None)
    return slip and f"{tool} takes no {slip!r}, so no rule would look at it. Did you mean {subject!r}?"
