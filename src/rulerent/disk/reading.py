"""Reading a file that may be anything: a FIFO must not hang a command, nor a huge file exhaust it."""

import errno
import json
import os
import stat
from pathlib import Path
from typing import BinaryIO

from rulerent.core.errors import InputError
from rulerent.core.limits import Limit


class TooLarge(OSError):
    def __init__(self, limit: Limit, size: int | None) -> None:
        super().__init__(errno.EFBIG, f"it has {limit.excess(size)}")
        self.size = size


def is_file(path: Path) -> bool:
    """`Path.is_file` raises on a name that is too long, and in a folder that may not be searched."""
    return os.path.isfile(path)  # noqa: PTH113


def is_folder(path: Path) -> bool:
    return os.path.isdir(path)  # noqa: PTH112


def open_regular(path: Path) -> BinaryIO:
    """Raises OSError, whose `strerror` says why. Links are followed."""
    try:
        mode = path.stat().st_mode
    except ValueError:
        raise OSError(errno.EINVAL, "Not a possible file name") from None
    if not stat.S_ISREG(mode):
        raise OSError(errno.EINVAL, "Is a folder" if stat.S_ISDIR(mode) else "Not a regular file")
    return path.open("rb")


def read_start(path: Path, size: int) -> bytes:
    """At most `size` bytes, for a caller to whom the rest does not matter. Raises OSError."""
    with open_regular(path) as file:
        return file.read(size)


def read_bytes(path: Path, limit: Limit) -> bytes:
    """The whole file. Raises OSError, whose `strerror` says why: past the limit, that is TooLarge."""
    with open_regular(path) as file:
        size = os.fstat(file.fileno()).st_size
        if size > limit.most:
            raise TooLarge(limit, size)
        content = file.read(size + 1)
        # A file that is growing, or that the kernel makes up, has more than its size says.
        if len(content) > size:
            content += file.read(limit.most - size)
    if len(content) > limit.most:
        raise TooLarge(limit, None)
    return content


def read_input(path: Path, limit: Limit, name: str, slug: str = "unreadable-file") -> bytes:
    """The whole file, or an InputError that calls it `name`."""
    try:
        return read_bytes(path, limit)
    except TooLarge as error:
        raise limit.error(error.size, name) from None
    except OSError as error:
        message = f"it cannot be read ({error.strerror}). Make it a regular file that you may read."
        raise InputError(message, slug=slug, file=name) from None


def decode(content: bytes, errors: str = "strict") -> str:
    """UTF-8, -16 or -32, with or without a byte-order mark, which is dropped. Raises UnicodeDecodeError.

    For rulerent's own formats. An agent's file is decoded as that agent does it.
    """
    return content.decode(json.detect_encoding(content), errors).lstrip("\ufeff")
