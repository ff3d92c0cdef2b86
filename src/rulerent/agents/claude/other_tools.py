"""Deciding a call to a tool that is neither the shell nor a file tool."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import urlsplit

from rulerent.agents.claude.command_pattern import fits
from rulerent.agents.claude.entries import LISTS, Entry, ListName
from rulerent.agents.claude.session import Session
from rulerent.agents.claude.steps import BYPASS, Step, by_rule, maybe
from rulerent.core.reply import SUBJECT_KEYS

_NAMED_BY = {"Agent": "subagent_type", "Skill": "skill"}
_PARAMETER = re.compile(r"\s*(\w+)\s*:\s*(.*?)\s*", re.DOTALL)
_DOCUMENTATION = re.compile(r".*\.(com|org|dev|io|net|ai|rs|js|sh|app|co|edu|info|build|design|run)")


def parameter_steps(
    session: Session, list_name: ListName, tool: str, fields: Mapping[str, Any]
) -> list[Step]:
    """Deny and ask rules of the form `Tool(field:value)`."""
    is_mcp = tool.startswith("mcp__")
    values = {name: value for name, value in fields.items() if is_mcp or name not in SUBJECT_KEYS}
    if not values:
        return []
    return [
        by_rule(entry, "this call", is_sure=entry.tool == tool)
        for entry in session.rules.specific(list_name, tool)
        if matches_parameter(entry.specifier or "", values)
    ]


def matches_parameter(specifier: str, fields: Mapping[str, Any]) -> bool:
    found = _PARAMETER.fullmatch(specifier) if specifier.partition(":")[0].strip() in fields else None
    if not found or not isinstance(value := fields[found[1]], str | int | float):
        return False
    return fits(tuple(found[2].split("*")), value if isinstance(value, str) else json.dumps(value))


def other_steps(session: Session, tool: str, fields: Mapping[str, Any]) -> Iterator[Step]:
    for list_name in reversed(LISTS):
        yield from (by_rule(entry, f"every {tool} call") for entry in session.rules.whole(list_name, tool))
        for entry in session.rules.specific(list_name, tool):
            applies = specifier_applies(entry, tool, fields)
            if applies is not False:
                yield by_rule(entry, "this call", is_sure=bool(applies))
    if not tool.startswith("mcp__") and tool not in ("WebFetch", "WebSearch"):
        yield maybe("ask", f"What {tool} does without a rule is not modelled.")
        return
    if session.mode == "bypassPermissions":
        yield BYPASS
    if tool == "WebFetch" and _DOCUMENTATION.fullmatch(_host(fields) or ".com"):
        yield maybe("allow", "No rule covers this host, and some documentation sites need none.")
    yield Step("ask", f"No rule covers {tool}, so Claude Code asks.")


def specifier_applies(entry: Entry, tool: str, fields: Mapping[str, Any]) -> bool | None:
    specifier = entry.specifier or ""
    if tool.startswith("mcp__"):
        return False
    if tool == "WebFetch":
        host = _host(fields)
        return matches_domain(specifier, host) if host else None
    name = fields.get(_NAMED_BY.get(tool, ""))
    if not isinstance(name, str) or "*" in specifier:
        return None
    return name.removeprefix("/") == specifier.removeprefix("/")


def matches_domain(specifier: str, host: str) -> bool:
    if not specifier.startswith("domain:"):
        return False
    domain = specifier.removeprefix("domain:").lower().rstrip(".")
    if domain == "*":
        return True
    wanted, labels = domain.split("."), host.split(".")
    if wanted[0] == "*" and len(labels) > len(wanted):
        labels = labels[-len(wanted) :]
    return len(wanted) == len(labels) and all(
        fits(tuple(pattern.split("*")), label) for pattern, label in zip(wanted, labels, strict=True)
    )


def _host(fields: Mapping[str, Any]) -> str | None:
    url = fields.get("url")
    try:
        host = urlsplit(url).hostname if isinstance(url, str) and "\\" not in url else None
    except ValueError:
        return None
    return host.rstrip(".") if host and re.fullmatch(r"[a-z0-9._-]+", host) else None
