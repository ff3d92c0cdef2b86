"""Writes a file whole or not at all, and never through a link."""

import errno
import os
import stat
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from rulerent.disk.locks import lock

PARTIAL = ".rulerent-partial-"
"""How the name of a file starts until all of it is on the disk."""
_SECONDS_TO_WRITE = 3600
"""Where there are no locks, an older partial file counts as abandoned."""


def write_file(
    path: Path,
    content: str | bytes | Iterable[bytes],
    *,
    within: Path | None = None,
    new: bool = False,
    private: bool = False,
) -> None:
    """Text becomes UTF-8, with its line ends as they are. A file that is replaced keeps its mode.

    `within` is a folder above `path`: the folders between the two are made, and none may be a link.
    With `new`, a file that is there already stays, and gives FileExistsError.
    With `private`, only its owner can read it.
    Every failure is an OSError that names the path, and leaves what was there.
    """
    data = content.encode(errors="backslashreplace") if isinstance(content, str) else content
    if within is not None:
        make_folder(path.parent, within)
    try:
        mode = _mode_of_replaced(path, new)
        remove_partial_files(path.parent)
        _put(path, [data] if isinstance(data, bytes) else data, 0o600 if private else mode, new)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None


def make_folder(folder: Path, within: Path) -> None:
    """A cloned repository could hold a link on the way, which would lead a write anywhere."""
    path = within
    for part in folder.relative_to(within).parts:
        path /= part
        if part == ".." or path.is_symlink():
            raise OSError(errno.ELOOP, f"{part} is a link, and nothing is written through one", str(path))
        path.mkdir(exist_ok=True)


def remove_partial_files(folder: Path) -> None:
    """Those that killed runs have left. A run that still writes holds a lock on its own."""
    for partial in folder.glob(f"{PARTIAL}*"):
        with suppress(OSError):
            _remove_if_abandoned(partial)


def _remove_if_abandoned(partial: Path) -> None:
    status = partial.lstat()
    if not stat.S_ISREG(status.st_mode):
        return
    with partial.open("rb") as file:
        # Under the lock, so that a writer who was about to take it finds the file gone.
        if (claim := lock(file.fileno())) == "held":
            partial.unlink()
    if claim == "unsupported" and time.time() - status.st_mtime > _SECONDS_TO_WRITE:
        partial.unlink()


def _mode_of_replaced(path: Path, new: bool) -> int | None:
    try:
        mode = path.lstat().st_mode
    except FileNotFoundError:
        return None
    if new:
        raise OSError(errno.EEXIST, os.strerror(errno.EEXIST))
    if stat.S_ISLNK(mode):
        raise OSError(errno.ELOOP, "it is a link, and nothing is written through one")
    if not stat.S_ISREG(mode):
        raise OSError(errno.EISDIR if stat.S_ISDIR(mode) else errno.EINVAL, "it is not a plain file")
    # Renaming would get past a file that its owner made read-only.
    if not os.access(path, os.W_OK):
        raise OSError(errno.EACCES, os.strerror(errno.EACCES))
    return stat.S_IMODE(mode) & 0o777


def _put(path: Path, pieces: Iterable[bytes], mode: int | None, new: bool) -> None:
    while True:
        partial = path.with_name(f"{PARTIAL}{os.urandom(6).hex()}")
        try:
            with partial.open("xb") as file:
                claim = lock(file.fileno(), wait=True)
                if not partial.exists():
                    # Another run took it for abandoned, in the instant before it was locked.
                    continue
                if mode is not None:
                    # Not all disks have modes.
                    with suppress(OSError):
                        partial.chmod(mode)
                file.writelines(pieces)
                file.flush()
                os.fsync(file.fileno())
                if claim == "unsupported":
                    # Windows renames no open file.
                    file.close()
                _name(partial, path, new)
                return
        finally:
            with suppress(OSError):
                partial.unlink()


def _name(partial: Path, path: Path, new: bool) -> None:
    if new:
        try:
            return os.link(partial, path)
        except OSError:
            # Not all disks have hard links.
            _mode_of_replaced(path, new)
    partial.replace(path)
    return None
