"""The project's own files, listed once and quickly."""

import os
from collections import deque
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from rulerent.agents.launch import Launch
from rulerent.agents.loading import lookup
from rulerent.agents.loading.folders import inwards, prefix_of, repository
from rulerent.agents.loading.ignores import Ignores
from rulerent.core.limits import FOLDER_DEPTH
from rulerent.syntax.words import word_set

MOST_FOLDERS = 25_000
MOST_NAMES = 300_000

DEPENDENCIES = word_set(
    ".git .hg .svn .jj node_modules bower_components __pycache__ site-packages .venv .tox .nox .mypy_cache"
    " .pytest_cache .ruff_cache .gradle .terraform .rulerent"
)
OUTPUT = word_set("dist build target out coverage .next .nuxt .turbo .cache")
"""Passed over only where no .gitignore speaks: some projects keep source in `build`."""
_FOREIGN = word_set(".git pyvenv.cfg CACHEDIR.TAG conda-meta")
"""These mark another checkout, a virtual environment or a cache."""


@dataclass(frozen=True)
class Tree:
    top: Path
    names: dict[str, list[str]]
    """What each folder holds. A key is a path from the top with a final slash, or empty for the top."""
    ignores: Ignores
    complete: bool

    def holding(self, names: Collection[str], below: Path) -> list[Path]:
        """The folders strictly below one that hold any of these names."""
        wanted = frozenset(names)
        keys = sorted(key for key, held in self.names.items() if not wanted.isdisjoint(held))
        return [folder for key in keys if below in (folder := self.top / key).parents]

    def folders_with(self, name: str) -> list[str]:
        """Their keys, shallowest first."""
        return [key for key, held in self.names.items() if name in held]

    def is_opaque(self, path: Path) -> bool:
        """Whether it lies where the walk does not see: outside, or in a pruned, linked or empty folder."""
        if not path.is_relative_to(self.top):
            return True
        nearest = next((folder for folder in path.parents if lookup.exists(folder)), self.top)
        return not self.names.get(prefix_of(nearest, self.top)) if nearest.is_relative_to(self.top) else True


_latest: tuple[Launch, Tree] | None = None


def tree_of(launch: Launch) -> Tree:
    """All agents and checks share one walk. It is kept by identity: an equal launch may come much later."""
    global _latest
    latest = _latest
    if latest is None or latest[0] is not launch:
        latest = _latest = launch, _walk(launch)
    return latest[1]


def _walk(launch: Launch) -> Tree:
    top = repository(launch)
    on_the_way = {prefix_of(folder, top) for folder in inwards(launch)}
    ignores = Ignores(top)
    names: dict[str, list[str]] = {}
    pending, count, is_too_deep = deque([""]), 0, False
    while pending and len(names) < MOST_FOLDERS and count < MOST_NAMES:
        key = pending.popleft()
        if key.count("/") > FOLDER_DEPTH.most:
            is_too_deep = True
            continue
        held, folders = _list(f"{top}/{key}")
        if key not in on_the_way and not _FOREIGN.isdisjoint(held):
            continue
        names[key] = held
        count += len(held)
        if ".gitignore" in held:
            ignores.add(key)
        for name in folders:
            if (child := f"{key}{name}/") in on_the_way or not _is_pruned(child, name, ignores):
                pending.append(child)
    return Tree(top, names, ignores, complete=not (pending or is_too_deep))


def _is_pruned(key: str, name: str, ignores: Ignores) -> bool:
    return name in DEPENDENCIES or (ignores.prunes(key, name) if ignores else name in OUTPUT)


def _list(folder: str) -> tuple[list[str], list[str]]:
    """All names, and those of real folders: a symlink is never entered."""
    try:
        with os.scandir(folder) as found:
            entries = list(found)
        folders = [entry.name for entry in entries if entry.is_dir(follow_symlinks=False)]
    except OSError:
        return [], []
    return [entry.name for entry in entries], folders
