"""Copies a project so that nothing done to the copy can reach the files under test."""

import os
import shutil
from collections.abc import Collection
from fnmatch import fnmatch
from pathlib import Path

from rulerent.workspace.repository import create_repository

# Bytecode goes because it could outlive the source that a trial changes.
DROPPED = frozenset(
    {".git", ".hg", ".svn", ".rulerent", "__pycache__", ".mypy_cache", ".pytest_cache", ".ruff_cache"}
)
_FEW_FILES = 500
_FEW_BYTES = 20 << 20


def take_snapshot(project: Path, target: Path, under_test: Collection[str], skip: Collection[str]) -> None:
    """`.gitignore` is not honoured, since agent config is often in it."""
    _Snapshot(project, target, under_test, skip).copy(project, Path())
    create_repository(target)


class _Snapshot:
    def __init__(
        self, project: Path, target: Path, under_test: Collection[str], skip: Collection[str]
    ) -> None:
        self._project, self._target, self._skip = project, target, [one.rstrip("/") for one in skip]
        self._needed = {part for path in under_test for part in (Path(path), *Path(path).parents)} | {Path()}
        self._followed: set[Path] = set()

    def copy(self, source: Path, relative: Path) -> None:
        destination = self._target / relative
        is_needed = relative in self._needed
        if not is_needed and self._is_left_out(source, relative):
            return
        if source.is_symlink() and not is_needed:
            self._copy_link(source, relative)
        elif source.is_dir():
            destination.mkdir()
            copy = self._link if not is_needed and holds_dependencies(source) else self.copy
            for child in source.iterdir() if os.access(source, os.R_OK | os.X_OK) else ():
                copy(child, relative / child.name)
        elif source.is_file() and os.access(source, os.R_OK):
            shutil.copy2(source, destination)

    def _is_left_out(self, source: Path, relative: Path) -> bool:
        return (
            relative.name in DROPPED
            or source == self._target.parent
            or any(fnmatch(str(relative), pattern) for pattern in self._skip)
        )

    def _copy_link(self, source: Path, relative: Path) -> None:
        destination, real = self._target / relative, Path(os.path.realpath(source))
        if real.is_relative_to(self._project):
            inside = self._target / real.relative_to(self._project)
            destination.symlink_to(os.path.relpath(inside, destination.parent))
        elif real not in self._followed and _is_little_data(real):
            # A hook that logs through the link would otherwise write its cases to the user's real log.
            self._followed.add(real)
            self.copy(real, relative)
        else:
            destination.symlink_to(real)

    def _link(self, source: Path, relative: Path) -> None:
        """Installed packages are too many to copy. The cache that tools write beside them starts empty."""
        if source.name == ".cache":
            return
        if source.is_symlink() or (source.is_file() and _is_little_data(source)):
            self.copy(source, relative)
        else:
            (self._target / relative).symlink_to(source)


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
