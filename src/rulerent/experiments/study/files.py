"""How a study's files are read and held, so that any checkout gives the same hashes."""

import hashlib
import json
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from rulerent.core.errors import InputError
from rulerent.core.limits import STUDY_FILE_SIZE
from rulerent.disk.locks import lock
from rulerent.disk.reading import read_input
from rulerent.disk.writing import PARTIAL

_CLUTTER = (".DS_Store", "Thumbs.db", "desktop.ini", "__MACOSX")


def hash_of(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def date_of(moment: datetime | None = None) -> str:
    return (moment or datetime.now(UTC)).astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def plain(text: str) -> str:
    """Without what git and editors change unasked, or what UTF-8 cannot hold."""
    text = text.encode(errors="backslashreplace").decode()
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def read_text(path: Path) -> str | None:
    """None for anything but a file. Bytes that are not UTF-8 are spelled out, so a hash shows them."""
    if not path.is_file():
        return None
    return plain(read_input(path, STUDY_FILE_SIZE, str(path)).decode(errors="surrogateescape"))


def is_clutter(name: str) -> bool:
    return name.startswith(".") or name in _CLUTTER


def is_free(folder: Path) -> bool:
    """Whether it is absent or empty, but for what a killed run or a file manager leaves."""
    if not folder.is_dir():
        return not os.path.lexists(folder)
    return all(path.name.startswith(PARTIAL) or path.name in _CLUTTER for path in folder.iterdir())


@contextmanager
def held(folder: Path) -> Iterator[None]:
    """Two runs at once would pay twice, and an amendment during a run would miss its replies."""
    with ExitStack() as stack:
        # Windows opens no folder, and has no such locks.
        if sys.platform != "win32":
            handle = os.open(folder, os.O_RDONLY)
            stack.callback(os.close, handle)
            if lock(handle) == "busy":
                message = "another command is at work on this study. Wait for it to end."
                raise InputError(message, slug="study-busy", file=str(folder))
        yield
