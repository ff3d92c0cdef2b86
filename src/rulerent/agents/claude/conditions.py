"""A hook's `if`: one permission rule, matched much as a deny is."""

import re
from collections.abc import Mapping
from typing import Any

from rulerent.agents.claude.command_pattern import CommandPattern, command_pattern
from rulerent.agents.claude.entries import Entry
from rulerent.agents.claude.file_tools import PATH_FIELDS
from rulerent.agents.claude.other_tools import matches_parameter
from rulerent.agents.claude.rulebook import Rulebook, names_tool
from rulerent.agents.claude.script import is_modelled, read_script
from rulerent.agents.claude.session import Session
from rulerent.agents.claude.wrappers import WRAPPERS, layers
from rulerent.syntax.commands import Command, Feature

_PLAINLY_NESTED = re.compile(r"\w[\w ]* \$\(\w[\w ]*\)")


def holds(entry: Entry, session: Session, tool: str, fields: Mapping[str, Any]) -> bool | None:
    """`entry` is the condition, read as an allow entry."""
    if entry.tool != tool:
        is_wide = "*" in entry.tool or (entry.tool.startswith("mcp__") and names_tool(entry, tool))
        return None if is_wide else False
    if entry.is_bare:
        return True
    if tool == "Bash" and isinstance(command := fields.get("command"), str):
        return None if matches_parameter(entry.specifier or "", fields) else _for_command(entry, command)
    if isinstance(path := fields.get(PATH_FIELDS.get(tool, "")), str):
        return _for_path(entry, session, session.folders.absolute(path, session.cwd))
    return None


def _for_command(entry: Entry, command: str) -> bool | None:
    if not is_modelled(command):
        return None
    script, pattern = read_script(command), command_pattern(entry.specifier or "")
    features = script.line.features
    if features & {Feature.ERROR, Feature.OTHER}:
        return None
    # Unlike a deny rule, a condition does not look past a program's folder.
    plain = [part for part in script.parts if not _names_a_path(part.command)]
    if any(
        pattern.matches(form) for part in plain for form in part.guarded.sure if not re.search("['\"]", form)
    ):
        return True
    if any(pattern.matches(form) for part in script.parts for form in part.guarded.all):
        return None
    if not script.obstacle:
        return None if pattern.matches(script.line.text) else False
    if _PLAINLY_NESTED.fullmatch(command) and not WRAPPERS.intersection(re.findall(r"\w+", command)):
        return _with_nested_command(pattern)
    return None


def _names_a_path(command: Command) -> bool:
    return any("/" in words[0].value for words in layers(command.words))


def _with_nested_command(pattern: CommandPattern) -> bool | None:
    """What a nested command prints could complete the pattern, unless that only names a program."""
    return " " in pattern.head if len(pattern.shapes) > 1 else None


def _for_path(entry: Entry, session: Session, path: str) -> bool | None:
    rules = Rulebook([entry], session.folders)
    hits = [rules.for_path("allow", entry.tool, each) for each in session.folders.spellings(path)]
    if not any(hits):
        return False if session.folders.is_inside(path) else None
    return True if all(hit and hit[1] for hit in hits) else None
