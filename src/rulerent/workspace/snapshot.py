"""Copies a project so that nothing done to the copy can reach the files under test."""

import os
import shutil
from collections.abc import Collection
from fnmatch import fnmatch
from pathlib import Path

# Bytecode goes because it could outlive the source that a trial changes.
_DROPPED = frozenset(
    {".git", ".hg", ".svn", ".rulerent", "__pycache__", ".mypy_cache", ".pytest_cache", ".ruff_cache"}
)


def take_snapshot(project: Path, target: Path, under_test: Collection[str], skip: Collection[str]) -> None:
    """`.gitignore` is not honoured, since agent config is often in it."""
    needed = {str(part) for path in under_test for part in (Path(path), *Path(path).parents)}
    scratch = target.parent

    def copy(source: Path, relative: Path) -> None:
        destination = target / relative
        is_needed = str(relative) in needed
        if not is_needed and (
            source.name in _DROPPED
            or source == scratch
            or any(fnmatch(str(relative), one.rstrip("/")) for one in skip)
        ):
            return
        if source.is_symlink() and not is_needed:
            real = source.resolve()
            if real.is_relative_to(project):
                destination.symlink_to(
                    os.path.relpath(target / real.relative_to(project), destination.parent)
                )
            else:
                destination.symlink_to(real)
        elif source.is_dir():
            if not is_needed and _holds_dependencies(source):
                destination.symlink_to(source)
                return
            destination.mkdir()
            for child in source.iterdir() if os.access(source, os.R_OK | os.X_OK) else ():
                copy(child, relative / child.name)
        elif source.is_file() and os.access(source, os.R_OK):
            shutil.copy2(source, destination)

    copy(project, Path())
    # Hooks ask git for the project's root and branch. An empty repository answers both.
    for folder in ("objects", "refs"):
        (target / ".git" / folder).mkdir(parents=True, exist_ok=True)


def _holds_dependencies(folder: Path) -> bool:
    return folder.name == "node_modules" or any(
        os.path.lexists(folder / mark) for mark in ("pyvenv.cfg", "CACHEDIR.TAG")
    )
