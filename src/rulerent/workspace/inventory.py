"""What a full copy of a project holds. Nothing in it leads back to the project, or to data outside it."""

import hashlib
import os
import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from rulerent.disk.reading import is_file
from rulerent.workspace.layout import DROPPED, holds_dependencies


@dataclass(frozen=True)
class Entry:
    kind: Literal["folder", "file", "link"]
    source: Path
    """For a link, its target."""
    is_installed: bool = False
    """It is a folder of dependencies, or lies in one."""


Inventory = dict[str, Entry]
"""By path in the copy. A folder comes before what it holds."""


def take_inventory(project: Path, prefix: Path, is_left_out: Callable[[Path], bool]) -> Inventory:
    """`prefix` is the project's place in the copy. `.gitignore` is not honoured: a task needs all."""

    def walk(folder: Path, is_installed: bool) -> Iterator[tuple[Path, Entry]]:
        for path in sorted(folder.iterdir()) if os.access(folder, os.R_OK | os.X_OK) else ():
            if path.name in DROPPED or is_left_out(path):
                continue
            if path.is_symlink():
                if target := _link_target(path, project, is_installed):
                    yield path, Entry("link", target, is_installed)
            elif path.is_dir():
                entry = Entry("folder", path, is_installed or holds_dependencies(path))
                yield path, entry
                yield from walk(path, entry.is_installed)
            elif path.is_file() and os.access(path, os.R_OK):
                yield path, Entry("file", path, is_installed)

    return {str(prefix / path.relative_to(project)): entry for path, entry in walk(project, False)}


def _link_target(link: Path, project: Path, is_installed: bool) -> Path | None:
    """Of the links that leave the project, only those to a program are kept, such as a venv's Python."""
    real = Path(os.path.realpath(link))
    if real.is_relative_to(project):
        return Path(os.path.relpath(real, link.parent))
    is_program = is_file(real) and os.access(real, os.X_OK)
    return real if is_installed and is_program else None


def content_digest(inventory: Inventory) -> str:
    """Dependencies count by their folder's name alone: a lock file speaks for them."""
    digest = hashlib.sha256()
    for name, entry in inventory.items():
        if entry.is_installed and inventory.get(name.rpartition("/")[0], _OWN).is_installed:
            continue
        digest.update(os.fsencode(f"{entry.kind} {name}\0{entry.source if entry.kind == 'link' else ''}\0"))
        if entry.kind == "file":
            with entry.source.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()


_OWN = Entry("folder", Path())


def frozen(inventory: Inventory, folder: Path) -> Inventory:
    """With the project's own files set aside in `folder`, so that an edit during a run changes nothing."""
    folder.mkdir(exist_ok=True)
    kept = dict(inventory)
    for number, (name, entry) in enumerate(inventory.items()):
        if entry.kind == "file" and not entry.is_installed:
            kept[name] = replace(entry, source=Path(shutil.copy2(entry.source, folder / str(number))))
    return kept
