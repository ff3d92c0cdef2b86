"""The files that git would commit, copied as far as the gate looks. Links stand in for other folders."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from rulerent.agents.loading import lookup
from rulerent.disk.inside import real
from rulerent.disk.reading import is_folder
from rulerent.experiments.gating.copying import copy_files
from rulerent.workspace.files import NOWHERE, aged_link, shows_use

_FEW_FILES = 1000
_FOR_AGENTS = re.compile(
    r"(?:^|/)(?:\.(?:agents|claude|claude-plugin|codex|cursor|gemini|github)(?:/|$)"
    r"|(?:(?:AGENTS|CLAUDE|GEMINI)[^/]*\.md|study\.toml)$)",
    re.IGNORECASE,
)
"""What a walk of the project looks for. It passes over links, so these have to be there from the start."""


class SharedFiles:
    def __init__(self, top: Path, names: Sequence[str], folder: Path, prefix: str) -> None:
        """`prefix` is the project's folder, from the top of the repository."""
        self.folder, self.top, self.names = folder, top, frozenset(names)
        self.deferred: frozenset[str] = frozenset()
        self._files: dict[str, list[str]] = defaultdict(list)
        self._children: dict[str, set[str]] = defaultdict(set)
        for name in names:
            self._files[_parent(name)].append(name)
        for child in {one for holder in self._files for one in _from_top(holder) if one}:
            self._children[_parent(child)].add(child)
        if len(names) <= _FEW_FILES or not shows_use(folder):
            self.open([""], whole=True)
        else:
            holders = {prefix.rstrip("/"), *map(_parent, _for_agents(top, names))}
            self.open({one for holder in holders for one in _from_top(holder)}, whole=False)

    def open(self, folders: Iterable[str], whole: bool) -> None:
        opened = {one for folder in folders for one in (self._below(folder) if whole else [folder])}
        for folder in opened & self.deferred:
            (self.folder / folder).unlink()
        children = {child for folder in opened for child in self._children[folder]} - opened
        waiting = {child for child in children if self._is_real_folder(child)}
        for child in waiting:
            (self.folder / child).parent.mkdir(parents=True, exist_ok=True)
            aged_link(NOWHERE, f"{self.folder}/{child}")
        copy_files(self.top, (name for folder in opened for name in self._files[folder]), self.folder)
        self.deferred = (self.deferred - opened) | waiting

    def _below(self, folder: str) -> Iterator[str]:
        yield folder
        for child in self._children[folder]:
            yield from self._below(child)

    def _is_real_folder(self, name: str) -> bool:
        return real(path := self.top / name) == path and is_folder(path)


def _for_agents(top: Path, names: Sequence[str]) -> list[str]:
    found = list(filter(_FOR_AGENTS.search, names))
    # Gemini's settings can give its instruction files any name.
    settings = [lookup.read_text(top / name) for name in found if name.endswith(".gemini/settings.json")]
    chosen = tuple(re.findall(r'"([^"]+)"', " ".join(settings)))
    return found + [name for name in names if name.endswith(chosen)] if chosen else found


def _parent(name: str) -> str:
    return name.rpartition("/")[0]


def _from_top(folder: str) -> Iterator[str]:
    while folder:
        yield folder
        folder = _parent(folder)
    yield ""
