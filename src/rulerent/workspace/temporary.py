"""Temporary folders that do not outlast a killed run for long: the next run removes them."""

import fcntl
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from rulerent.workspace.files import remove

_PREFIX = "rulerent-"
_LOCK = ".rulerent-owner"


@contextmanager
def temporary_folder(parent: Path | str | None = None) -> Iterator[Path]:
    """An empty folder. Its owner holds a lock beside it, which the system lets go when the owner ends."""
    outer = Path(tempfile.mkdtemp(prefix=_PREFIX, dir=parent)).resolve()
    with (outer / "lock").open("w") as lock:
        try:
            # It gets its name once it is locked. Without a lock, no other run touches the folder.
            with suppress(OSError):
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                (outer / "lock").rename(outer / _LOCK)
            _remove_abandoned(outer)
            (outer / "run").mkdir()
            yield outer / "run"
        finally:
            _discard(outer)


def _remove_abandoned(own: Path) -> None:
    with suppress(OSError):
        for folder in set(own.parent.glob(f"{_PREFIX}*")) - {own}:
            with suppress(OSError):
                _remove_if_abandoned(folder)


def _remove_if_abandoned(folder: Path) -> None:
    if folder.is_symlink() or folder.lstat().st_uid != os.getuid():
        return
    lock = os.open(folder / _LOCK, os.O_RDWR | os.O_NOFOLLOW | os.O_NONBLOCK)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        _discard(folder)
    finally:
        os.close(lock)


def _discard(outer: Path) -> None:
    """The lock goes last, so that a later run finishes a removal that was cut short."""
    with suppress(OSError):
        remove(outer / "run")
        remove(outer)
