"""How a study's files are hashed, read and written, so that any checkout gives the same hashes."""

import fcntl
import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from rulerent.core.errors import InputError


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
    return plain(path.read_bytes().decode(errors="surrogateescape")) if path.is_file() else None


def write_text(folder: Path, name: str, text: str) -> None:
    """Whole or not at all. A cloned study could hold a link, which would lead the write anywhere."""
    path = folder
    for part in Path(name).parts[:-1]:
        path /= part
        if path.is_symlink():
            message = "it is a symlink, and a study is not written through one. Make it a folder."
            raise InputError(message, slug="bad-study", file=str(path))
        path.mkdir(exist_ok=True)
    partial = path / ".partial"
    partial.unlink(missing_ok=True)
    with partial.open("xb") as file:
        file.write(text.encode(errors="backslashreplace"))
        file.flush()
        os.fsync(file.fileno())
    partial.replace(folder / name)


@contextmanager
def held(folder: Path) -> Iterator[None]:
    """Two runs at once would pay twice, and an amendment during a run would miss its replies."""
    handle = os.open(folder, os.O_RDONLY)
    try:
        try:
            fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            message = "another command is at work on this study. Wait for it to end."
            raise InputError(message, slug="study-busy", file=str(folder)) from None
        yield
    finally:
        os.close(handle)
