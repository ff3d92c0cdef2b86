"""Temporary folders that do not outlast a killed run for long: the next run removes them."""

import os
import re
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from rulerent.core.errors import MeasurementError
from rulerent.disk.locks import lock
from rulerent.workspace.custody import run_name
from rulerent.workspace.files import remove
from rulerent.workspace.interrupts import uninterrupted
from rulerent.workspace.keeper import end_strays

_PREFIX = "rulerent-"
_OWN_NAME = re.compile(rf"{_PREFIX}[0-9a-f]{{16}}")
_RUN_NAME = re.compile(r"[0-9a-f]{24}\.\d+\.")
_LOCK = ".rulerent-owner"


@contextmanager
def temporary_folder(parent: Path | str | None = None) -> Iterator[Path]:
    """An empty folder. Its owner holds a lock beside it, which the system lets go when the owner ends."""
    if sys.platform == "win32":
        message = "Nothing can be measured under Windows itself. Run rulerent in WSL."
        raise MeasurementError(message, slug="unsupported-system")
    place = Path(parent or _usual_place()).resolve()
    # First, since they may be what fills the disk.
    _remove_abandoned(place)
    owner = None
    outer = place / _new_name()
    try:
        while (owner := _claim(outer)) is None:
            outer = place / _new_name()
        os.write(owner, run_name().encode())
        (outer / "run").mkdir()
        yield outer / "run"
    finally:
        with uninterrupted():
            if owner is not None:
                # This process may go on to other work, which no later run must end.
                with suppress(OSError):
                    os.ftruncate(owner, 0)
            _discard(outer, owner)


def _usual_place() -> str:
    """Python would pass over a TMPDIR that is full, and never clear what killed runs have left there."""
    named = tempfile.tempdir or os.environ.get("TMPDIR")
    return named if named and Path(named).is_dir() and os.access(named, os.W_OK) else tempfile.gettempdir()


def _new_name() -> str:
    return _PREFIX + os.urandom(8).hex()


def _claim(outer: Path) -> int | None:
    """None if another run took the folder for abandoned, in the instant before it was locked."""
    outer.mkdir(0o700)
    try:
        owner = os.open(outer / _LOCK, os.O_RDWR | os.O_CREAT, 0o600)
    except FileNotFoundError:
        return None
    if lock(owner) != "busy" and os.fstat(owner).st_nlink:
        return owner
    os.close(owner)
    return None


def _remove_abandoned(place: Path) -> None:
    with suppress(OSError):
        for folder in list(place.glob(f"{_PREFIX}*")):
            with suppress(OSError):
                _remove_if_abandoned(folder)


def _remove_if_abandoned(folder: Path) -> None:
    if folder.is_symlink() or folder.lstat().st_uid != os.getuid():
        return
    if _OWN_NAME.fullmatch(folder.name) and not os.path.lexists(folder / _LOCK):
        # Its owner was killed as it made or removed it, so it is empty.
        folder.rmdir()
        return
    owner = os.open(folder / _LOCK, os.O_RDWR | os.O_NOFOLLOW | os.O_NONBLOCK)
    if lock(owner) != "held" or not os.fstat(owner).st_nlink:
        os.close(owner)
        return
    try:
        # Its keeper may have been killed with it.
        if _RUN_NAME.fullmatch(name := os.read(owner, 64).decode(errors="replace")):
            end_strays(name)
    finally:
        _discard(folder, owner)


def _discard(outer: Path, owner: int | None) -> None:
    """The lock goes last, so that a later run finishes a removal that was cut short."""
    with suppress(OSError):
        try:
            for path in outer.iterdir():
                if path.name != _LOCK:
                    remove(path)
            remove(outer / _LOCK)
        finally:
            if owner is not None:
                os.close(owner)
        outer.rmdir()
