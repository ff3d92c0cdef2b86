"""One string of a permission list."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from rulerent.agents.claude.scopes import Scope, SettingsFile
from rulerent.agents.json_position import item_lines
from rulerent.agents.launch import Launch
from rulerent.core.finding import Place

ListName = Literal["allow", "ask", "deny"]
LISTS: tuple[ListName, ...] = ("allow", "ask", "deny")

_RENAMED = {"Task": "Agent", "KillShell": "TaskStop", "KillBash": "TaskStop"}
_RULE = re.compile(r"([^()]+)(?:\((.+)\))?", re.DOTALL)


@dataclass(frozen=True)
class Entry:
    list_name: ListName
    index: int
    text: str
    place: Place
    scope: Scope
    base: Path
    """What a single leading slash means in a path."""
    tool: str
    """Empty where the text is malformed."""
    specifier: str | None
    """What stands in the parentheses."""

    def __hash__(self) -> int:
        return hash((self.text, self.index))

    @property
    def is_bare(self) -> bool:
        return self.specifier is None or (self.specifier == "*" and not self.tool.startswith("mcp__"))


def tool_name(name: str) -> str:
    return _RENAMED.get(name, name)


def split_rule(text: str) -> tuple[str, str | None]:
    """The tool and the specifier."""
    found = _RULE.fullmatch(text)
    if not found:
        return "", None
    tool, specifier = found.groups()
    if specifier is None:
        return tool_name(tool), None
    if (len(specifier) - len(specifier.rstrip("\\"))) % 2:
        return "", None
    return tool_name(tool), specifier.replace("\\(", "(").replace("\\)", ")").replace("\\\\", "\\")


def loose_entry(list_name: ListName, index: int, text: str, launch: Launch) -> Entry:
    """One that stands in no file."""
    place = Place("command line", 0, text)
    return Entry(list_name, index, text, place, "cli", launch.cwd, *split_rule(text))


def entries_of(file: SettingsFile, launch: Launch) -> list[Entry]:
    base = file.path.parent if file.scope in ("user", "flag") else launch.cwd
    entries = []
    for name in LISTS:
        items = file.permissions.get(name)
        if not isinstance(items, list):
            continue
        lines = item_lines(file.text, ("permissions", name))
        for index, (text, line) in enumerate(zip(items, lines, strict=True)):
            if isinstance(text, str):
                place = Place(file.shown, line, text)
                entries.append(Entry(name, index, text, place, file.scope, base, *split_rule(text)))
    return entries
