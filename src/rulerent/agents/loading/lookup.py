"""Looking for an agent's files as it does: what is missing, odd or out of reach is passed over."""

import errno
import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from rulerent.core.limits import FOLDER_DEPTH, INSTRUCTIONS_SIZE
from rulerent.disk.inside import real
from rulerent.disk.reading import is_folder, read_start

_MOST_FOLDERS = 2_000


def exists(path: Path) -> bool:
    """True for a dangling symlink too."""
    return os.path.lexists(path)


def is_loop(path: Path) -> bool:
    try:
        path.stat()
    except OSError as error:
        return error.errno == errno.ELOOP
    return False


def read_text(path: Path, most: int = INSTRUCTIONS_SIZE.most) -> str:
    """At most so many bytes of it. Empty if it cannot be read."""
    try:
        return read_start(path, most).decode("utf-8-sig", errors="replace")
    except OSError:
        return ""


def read_json(path: Path, *keys: str) -> Any:
    """The value under these keys, or None."""
    try:
        value = json.loads(read_text(path))
    except (ValueError, RecursionError):
        return None
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def children(folder: Path) -> list[Path]:
    """In the file system's order, which is the one that Claude Code gives its rules in."""
    try:
        return list(folder.iterdir())
    except OSError:
        return []


def files_below(folder: Path) -> Iterator[Path]:
    """Depth first, through symlinks, entering each folder once."""
    entered: set[Path] = set()
    pending = [folder] if is_folder(folder) else []
    while pending:
        path = pending.pop()
        if not is_folder(path):
            yield path
        elif len(path.parts) - len(folder.parts) > FOLDER_DEPTH.most or len(entered) >= _MOST_FOLDERS:
            continue
        elif (place := real(path)) not in entered:
            entered.add(place)
            pending += reversed(children(path))


def miscased(path: Path) -> list[Path]:
    """Files that would be `path` but for their case. None on a file system that ignores case."""
    if exists(path):
        return []
    return sorted(child for child in children(path.parent) if child.name.lower() == path.name.lower())
