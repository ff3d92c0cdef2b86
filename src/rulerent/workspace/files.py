"""Copies, removes and ages files. An aged file shows by its times whether it is used afterwards."""

# pathlib would take longer than the calls themselves.
# ruff: noqa: PTH101, PTH102, PTH104, PTH106, PTH108, PTH115, PTH123, PTH208, PTH211

import errno
import hashlib
import os
import stat
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

LONG_AGO = 1_600_000_000 * 10**9
NOWHERE = "/dev/null/deferred"
"""The target of a link through which nothing can be read or written."""
_BLOCK = 1 << 18
_LONGEST_WAY_DOWN = 256
"""A deeper folder is moved up, since the system takes no path beyond a certain length."""
_PASSING_FAULTS = (errno.EMFILE, errno.ENFILE, errno.ENOMEM, errno.EIO, errno.ESTALE)


def fingerprint_file(source: str, target: str | None = None) -> str | None:
    """Of the very bytes that go to `target`, and of the execute bit. None if there is no file to read."""
    try:
        # Not blocking, in case a FIFO has taken its place.
        reader = os.open(source, os.O_RDONLY | os.O_NONBLOCK)
    except OSError as error:
        # To leave the file out of the copy would turn a passing fault into a verdict.
        if error.errno in _PASSING_FAULTS:
            raise
        return None
    try:
        status = os.fstat(reader)
        if not stat.S_ISREG(status.st_mode):
            return None
        digest = hashlib.sha256(b"x" if status.st_mode & stat.S_IXUSR else b"-")
        if target:
            _pour(reader, target, status, digest.update)
        else:
            while block := os.read(reader, _BLOCK):
                digest.update(block)
        return digest.hexdigest()
    finally:
        os.close(reader)


def copy_tree(source: str, target: str) -> None:
    """Of a folder, a file or a link. No file or link in the copy looks as if it had been read."""
    status = os.lstat(source)
    if stat.S_ISDIR(status.st_mode):
        os.mkdir(target)
        for name in os.listdir(source):
            copy_tree(f"{source}/{name}", f"{target}/{name}")
    elif stat.S_ISLNK(status.st_mode):
        aged_link(os.readlink(source), target)
    else:
        reader = os.open(source, os.O_RDONLY)
        try:
            _pour(reader, target, status, len)
        finally:
            os.close(reader)


def _pour(reader: int, target: str, status: os.stat_result, watch: Callable[[bytes], object]) -> None:
    with open(target, "xb") as writer:
        while block := os.read(reader, _BLOCK):
            watch(block)
            writer.write(block)
        writer.flush()
        os.fchmod(writer.fileno(), stat.S_IMODE(status.st_mode) & 0o777 | stat.S_IRUSR)
        os.utime(writer.fileno(), ns=(LONG_AGO, status.st_mtime_ns))


def aged_link(target: str, path: str) -> None:
    os.symlink(target, path)
    age(path)


def is_stand_in(link: str) -> bool:
    """Told without reading the link, which would count as its use."""
    status = os.lstat(link)
    return (status.st_mtime_ns, status.st_size) == (LONG_AGO, len(NOWHERE))


def age(path: str) -> None:
    os.utime(path, ns=(LONG_AGO, LONG_AGO), follow_symlinks=False)


def was_used(path: str) -> bool:
    """Whether an aged file was read, a folder listed or a link followed; or it was taken away."""
    try:
        return os.lstat(path).st_atime_ns != LONG_AGO
    except OSError:
        return True


def shows_use(folder: Path) -> bool:
    """Whether this file system records all that `was_used` asks about."""
    top, link, file = (f"{folder}/probe{name}" for name in ("", "/link", "/file"))
    try:
        os.mkdir(top)
        Path(file).write_text("probe")
        aged_link(NOWHERE, link)
        age(file)
        age(top)
        if any(map(was_used, (top, link, file))):
            return False
        Path(file).read_text()
        os.access(f"{link}/inside", os.F_OK)
        os.listdir(top)
        return all(map(was_used, (top, link, file)))
    except (OSError, NotImplementedError):
        return False
    finally:
        remove(top)


def remove(path: Path | str) -> None:
    """Never follows a link, and is not stopped by a folder that a hook made read-only or nested deep."""
    top = str(path)
    pending, emptied = [top], set()
    while pending:
        folder = pending.pop()
        with suppress(FileNotFoundError, NotADirectoryError):
            if not stat.S_ISDIR(os.lstat(folder).st_mode):
                os.unlink(folder)
                continue
            os.chmod(folder, 0o700)
            if len(folder) - len(top) > _LONGEST_WAY_DOWN:
                pending.append(f"{top}/{os.urandom(8).hex()}")
                os.rename(folder, pending[-1])
            elif folder not in emptied:
                # Once only, or a process that goes on writing there would keep this going for ever.
                emptied.add(folder)
                pending += [folder, *(f"{folder}/{name}" for name in os.listdir(folder))]
            else:
                os.rmdir(folder)
