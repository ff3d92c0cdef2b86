"""Whether one entry matches all that another does. Where that is not plain, the answer is no."""

import re

from rulerent.agents.claude.command_pattern import command_pattern, fits
from rulerent.agents.claude.entries import Entry
from rulerent.agents.claude.other_tools import matches_domain
from rulerent.agents.claude.path_pattern import PathPattern, path_pattern
from rulerent.agents.claude.rulebook import names_tool

ANYTHING = "\0"
"""Stands for a wildcard of the narrower entry. Only a wildcard of the broader one matches it."""

FILE_TOOLS = ("Read", "Edit", "Write", "NotebookEdit", "Glob", "Grep")


def pattern_of(entry: Entry) -> PathPattern:
    return path_pattern(entry.specifier or "", allows=entry.list_name == "allow")


def is_same(one: Entry, other: Entry) -> bool:
    is_based = one.tool in FILE_TOOLS and pattern_of(one).anchor == "base"
    return (one.tool, one.specifier) == (other.tool, other.specifier) and (
        one.base == other.base or not is_based
    )


def covers(broad: Entry, narrow: Entry) -> bool:
    if broad.is_bare:
        return _covers_tool(broad, narrow)
    if narrow.is_bare or broad.tool != narrow.tool:
        return False
    wide, slim = broad.specifier or "", narrow.specifier or ""
    if broad.tool == "Bash":
        return _covers_command(wide, slim)
    if broad.tool in ("Read", "Edit"):
        is_anchored_alike = broad.base == narrow.base or pattern_of(broad).anchor != "base"
        return is_anchored_alike and _covers_path(pattern_of(broad), pattern_of(narrow))
    if broad.tool == "WebFetch" and slim.startswith("domain:"):
        return _covers_domain(wide, slim)
    return is_same(broad, narrow)


def _covers_tool(broad: Entry, narrow: Entry) -> bool:
    if narrow.tool in FILE_TOOLS:
        # A path rule reaches the shell and other tools as well, which a rule for the whole tool does not.
        is_narrower = broad.specifier is None or broad.list_name != "allow" or narrow.specifier == "*"
        return narrow.is_bare and broad.tool == narrow.tool and is_narrower
    is_server = narrow.tool.startswith("mcp__") and narrow.tool.count("__") == 1 and "*" not in narrow.tool
    return names_tool(
        broad, f"{narrow.tool}__{ANYTHING}" if is_server else narrow.tool.replace("*", ANYTHING)
    )


def _covers_command(wide: str, slim: str) -> bool:
    broad, narrow = command_pattern(wide), command_pattern(slim)
    # `name:value` may be a rule about a field of the call, and only an open ending reaches through xargs.
    if re.match(r"\s*\w+\s*:(?!\*$)", slim) or (narrow.is_open_ended and not broad.is_open_ended):
        return False
    if broad.kind == "exact":
        return wide == slim
    return all(broad.matches(ANYTHING.join(shape)) for shape in narrow.shapes)


def _covers_domain(wide: str, slim: str) -> bool:
    host = slim.removeprefix("domain:").lower().rstrip(".")
    if host == "*" or (host.startswith("*.") and not wide.startswith("domain:*.")):
        return wide == "domain:*"
    return matches_domain(wide, host.replace("*", ANYTHING))


def _covers_path(broad: PathPattern, narrow: PathPattern) -> bool:
    if broad.anchor != narrow.anchor or not (broad.is_understood and narrow.is_understood):
        return False
    parts, reached = narrow.segments, {0}
    for segment in broad.segments:
        if segment == "**" and reached:
            reached = set(range(min(reached), len(parts) + 1))
        else:
            reached = {n + 1 for n in reached if n < len(parts) and _covers_name(segment, parts[n])}
    if broad.only_folders and not narrow.only_folders:
        reached = {n for n in reached if set(parts[n:]) - {"**"}}
    return any(n == len(parts) or set(parts[:n]) - {"**"} for n in reached)


def _covers_name(wide: str, slim: str) -> bool:
    if slim == "**" or re.search(r"[?\[]", wide) or "[" in slim:
        return slim != "**" and wide in (slim, "*")
    return fits(tuple(wide.split("*")), re.sub(r"[*?]", ANYTHING, slim))
