"""What a copy of a project holds. `.gitignore` is not honoured, since agent config is often in it."""

import os
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from fnmatch import fnmatch
from pathlib import Path
from typing import Literal, NamedTuple

from rulerent.disk.inside import require_inside
from rulerent.workspace.files import is_stand_in

# Bytecode goes because it could outlive the source that a trial changes.
DROPPED = frozenset(
    {".git", ".hg", ".svn", ".rulerent", "__pycache__", ".mypy_cache", ".pytest_cache", ".ruff_cache"}
)
_FEW_FILES = 500
_FEW_BYTES = 20 << 20
_MANY_FILES = 1000
_MANY_BYTES = 50 << 20

Edits = Mapping[str, Path | None]
"""By path, the file that a copy holds in its place, if any."""


class Item(NamedTuple):
    path: str
    kind: Literal["folder", "file", "link", "exit", "deferred"]
    """An exit is a link that leads out of the copy."""
    source: str = ""
    """For a link or an exit, its target."""
    owner: str = ""
    """For an exit, the project's path that answers for it: the link itself, or its folder of packages."""


class Layout:
    def __init__(
        self,
        project: Path,
        scratch: Path,
        under_test: Collection[str],
        skip: Collection[str],
        confined: bool = False,
    ) -> None:
        """A `confined` copy holds nothing from outside the project, or from git's own folder."""
        self.project, self.confined = project, confined
        self._scratch, self._skip = str(scratch), [one.rstrip("/") for one in skip]
        self.needed = _with_parents(under_test)
        self._edits: Edits = {}

    def edit(self, edits: Edits) -> None:
        self._edits = edits
        self.needed |= _with_parents(edits)

    def items(self, folder: str, whole: bool) -> Iterator[Item]:
        """What a folder holds, parents first. Unless `whole`, it defers folders with nothing under test."""
        for item in _Walk(self, whole).below(str(self.project / folder), folder):
            if item.path not in self._edits:
                yield item
            elif source := self._edits[item.path]:
                yield Item(item.path, "file", str(source))

    def is_large(self) -> bool:
        size = 0
        for count, item in enumerate(self.items("", whole=True)):
            with suppress(OSError):
                size += os.lstat(item.source).st_size if item.kind == "file" else 0
            if count >= _MANY_FILES or size > _MANY_BYTES:
                return True
        return False

    def leaves_out(self, entry: os.DirEntry[str], path: str) -> bool:
        return path not in self.needed and (
            entry.name in DROPPED
            or entry.path == self._scratch
            or (entry.is_symlink() and is_stand_in(entry.path))
            or any(fnmatch(path, pattern) for pattern in self._skip)
        )


class _Walk:
    def __init__(self, layout: Layout, whole: bool) -> None:
        self._layout, self._whole = layout, whole
        self._followed: set[Path] = set()

    def below(self, source: str, folder: str, is_outside: bool = False) -> Iterator[Item]:
        is_installed = bool(folder) and folder not in self._layout.needed and holds_dependencies(Path(source))
        for entry in _entries(source):
            path = f"{folder}/{entry.name}" if folder else entry.name
            if self._layout.leaves_out(entry, path):
                continue
            is_needed = path in self._layout.needed
            if is_needed and self._layout.confined:
                require_inside(self._layout.project, entry.path, path)
            if entry.is_symlink() and not is_needed:
                yield from self._link(entry.path, path, folder if is_installed else path)
            elif is_installed:
                yield from _installed(entry, path, folder)
            elif not entry.is_dir():
                yield from [Item(path, "file", entry.path)] if entry.is_file() else ()
            elif self._whole or is_needed or is_outside:
                yield Item(path, "folder")
                yield from self.below(entry.path, path, is_outside)
            else:
                yield Item(path, "deferred")

    def _link(self, source: str, path: str, owner: str) -> Iterator[Item]:
        real, project = Path(os.path.realpath(source)), self._layout.project
        if real.is_relative_to(project):
            yield Item(path, "link", os.path.relpath(real, (project / path).parent))
        elif self._layout.confined or real in self._followed or not _is_little_data(real):
            yield Item(path, "exit", str(real), owner)
        elif real.is_file():
            # A hook that logs through the link would otherwise write its cases to the user's real log.
            yield Item(path, "file", str(real))
        else:
            self._followed.add(real)
            yield Item(path, "folder")
            yield from self.below(str(real), path, is_outside=True)


def _with_parents(paths: Iterable[str]) -> set[str]:
    return {str(part) for path in paths for part in (Path(path), *Path(path).parents)}


def _entries(folder: str) -> Iterator[os.DirEntry[str]]:
    """Links come last and by name, since the first that leads to a folder gets its copy."""
    links = []
    if os.access(folder, os.R_OK | os.X_OK):
        with suppress(FileNotFoundError, NotADirectoryError), os.scandir(folder) as entries:
            for entry in entries:
                if entry.is_symlink():
                    links.append(entry)
                else:
                    yield entry
    yield from sorted(links, key=lambda link: link.name)


def _installed(entry: os.DirEntry[str], path: str, packages: str) -> Iterator[Item]:
    """Installed packages are too many to copy. The cache that tools write beside them starts empty."""
    if entry.is_file() and _is_little_data(Path(entry.path)):
        yield Item(path, "file", entry.path)
    elif entry.name != ".cache":
        yield Item(path, "exit", entry.path, packages)


def holds_dependencies(folder: Path) -> bool:
    return folder.name == "node_modules" or any(
        os.path.lexists(folder / mark) for mark in ("pyvenv.cfg", "CACHEDIR.TAG")
    )


def _is_little_data(path: Path) -> bool:
    """Programs stay where they are, since they find their own files from their real place."""
    pending, entries, size = [path], 0, 0
    while pending and entries <= _FEW_FILES and size <= _FEW_BYTES:
        current = pending.pop()
        entries += 1
        try:
            if current.is_dir() and not current.is_symlink():
                pending += current.iterdir()
            elif os.access(current, os.X_OK) or current.suffix in (".js", ".mjs", ".cjs", ".ts", ".py"):
                return False
            else:
                size += current.lstat().st_size
        except OSError:
            return False
    return not pending and size <= _FEW_BYTES and (path.is_dir() or path.is_file())
