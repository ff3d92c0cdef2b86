"""The entries in force, indexed for look-up."""

import copy
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache

from rulerent.agents.claude.command_pattern import CommandPattern, command_pattern, fits, squeezed
from rulerent.agents.claude.entries import Entry, ListName
from rulerent.agents.claude.folders import Folders, is_within
from rulerent.agents.claude.path_pattern import PathPattern, path_pattern

_KEY_LENGTH = 6
_CACHED = 4096
LONGEST_CACHED = 2000
"""Longer text is not kept in caches, which would then be bounded in count but not in size."""

_PathHit = tuple[Entry, PathPattern, str, frozenset[int]]


def names_tool(entry: Entry, tool: str) -> bool:
    """Whether the entry's name, which may be a glob or an MCP server, stands for the tool."""
    if entry.tool == tool:
        return True
    server, separator, _ = entry.tool.removeprefix("mcp__").partition("__")
    is_mcp = entry.tool.startswith("mcp__")
    if "*" not in entry.tool:
        return is_mcp and not separator and tool.startswith(f"{entry.tool}__")
    if entry.list_name == "allow" and not (is_mcp and separator and "*" not in server):
        return False
    return fits(tuple(entry.tool.split("*")), tool)


class Rulebook:
    def __init__(self, entries: Sequence[Entry], folders: Folders) -> None:
        self._entries, self._folders = entries, folders
        self._removed: frozenset[Entry] = frozenset()
        self._consulted: set[Entry] | None = None
        self._by_head: dict[str, list[tuple[Entry, CommandPattern]]] = defaultdict(list)
        for entry in entries:
            if entry.tool == "Bash" and entry.specifier and not entry.is_bare:
                pattern = command_pattern(entry.specifier)
                self._by_head[squeezed(pattern.head)[:_KEY_LENGTH]].append((entry, pattern))
        # The caches hold matches among all entries, so every variant made by `without` shares them.
        self._named = lru_cache(_CACHED)(self._find_named)
        self._commands = lru_cache(_CACHED)(self._find_commands)
        self._paths = lru_cache(_CACHED)(self._find_paths)

    def without(self, entries: Iterable[Entry]) -> "Rulebook":
        variant = copy.copy(self)
        variant._removed = self._removed.union(entries)
        return variant

    def watched(self, consulted: set[Entry]) -> "Rulebook":
        """A copy that notes every entry that it hands out."""
        watcher = copy.copy(self)
        watcher._consulted = consulted
        return watcher

    def whole(self, list_name: ListName, tool: str) -> list[Entry]:
        """The entries for the whole tool."""
        return self._kept(self._named(list_name, tool, True))

    def specific(self, list_name: ListName, tool: str) -> list[Entry]:
        """The entries for the tool that have a specifier."""
        return self._kept(self._named(list_name, tool, False))

    def for_command(self, list_name: ListName, text: str) -> list[tuple[Entry, CommandPattern]]:
        found = self._commands(text) if len(text) <= LONGEST_CACHED else self._find_commands(text)
        return [hit for hit in found if hit[0].list_name == list_name and self._keeps(hit[0])]

    def spelling_out(self, list_name: ListName, texts: Iterable[str]) -> list[Entry]:
        """The entries that equal one of the commands, as opposed to covering it."""
        hits = ((text, *hit) for text in texts for hit in self.for_command(list_name, text))
        return [entry for text, entry, pattern in hits if pattern.equals(text)]

    def for_path(self, list_name: ListName, tool: str, path: str) -> tuple[Entry, bool] | None:
        """The entry that covers an absolute path, and whether that is sure."""
        hits = [hit for hit in self._paths(list_name, tool, path) if self._keeps(hit[0])]
        obscure = next((entry for entry, pattern, _, _ in hits if not pattern.is_understood), None)
        is_sure = all(pattern.is_understood or not pattern.is_exception for _, pattern, _, _ in hits)
        # As in gitignore, the last pattern wins at each level, and a covered folder covers all below it.
        # An exception reaches only the patterns of its own file that share its anchor.
        last: dict[tuple[str, str, str, int], tuple[Entry, PathPattern]] = {}
        for entry, pattern, folder, depths in hits:
            for depth in depths:
                last[entry.place.file, pattern.anchor, folder, depth] = entry, pattern
        for entry, pattern in last.values():
            if not pattern.is_exception:
                return entry, is_sure
        return (obscure, False) if obscure else None

    def _kept(self, entries: list[Entry]) -> list[Entry]:
        return [entry for entry in entries if self._keeps(entry)]

    def _keeps(self, entry: Entry) -> bool:
        if self._consulted is not None:
            self._consulted.add(entry)
        return entry not in self._removed

    def _find_named(self, list_name: ListName, tool: str, is_bare: bool) -> list[Entry]:
        listed = (entry for entry in self._entries if entry.list_name == list_name)
        return [entry for entry in listed if entry.is_bare == is_bare and names_tool(entry, tool)]

    def _find_commands(self, text: str) -> list[tuple[Entry, CommandPattern]]:
        start = squeezed(text)[:_KEY_LENGTH]
        buckets = (self._by_head.get(start[:length], ()) for length in range(len(start), -1, -1))
        return [(entry, pattern) for bucket in buckets for entry, pattern in bucket if pattern.matches(text)]

    def _find_paths(self, list_name: ListName, tool: str, path: str) -> list[_PathHit]:
        hits: list[_PathHit] = []
        for entry in self._named(list_name, tool, False):
            pattern = path_pattern(entry.specifier or "", allows=list_name == "allow")
            for folder in self._anchors(entry, pattern):
                if entry.tool != tool or path == folder or not is_within(path, folder):
                    continue
                parts = tuple(path[len(folder) :].lstrip("/").lower().split("/"))
                if not pattern.is_understood:
                    hits.append((entry, pattern, folder, frozenset()))
                elif depths := pattern.depths(parts):
                    hits.append((entry, pattern, folder, depths))
        return hits

    def _anchors(self, entry: Entry, pattern: PathPattern) -> Sequence[str]:
        launch = self._folders.launch
        if pattern.anchor == "cwd" and entry.list_name != "allow":
            return self._folders.working
        return [
            str({"root": "/", "home": launch.home, "base": entry.base, "cwd": launch.cwd}[pattern.anchor])
        ]
