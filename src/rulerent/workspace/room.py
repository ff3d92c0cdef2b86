"""Whether the disk has room. A hook that cannot write may hide that, and answer wrongly."""

import errno
import os
import re
from pathlib import Path

_LEAST_BYTES, _LEAST_FILES = 1 << 20, 16
SHORTAGE = re.compile(
    r"No space left on device|Dis[ck] quota exceeded|\b(?:ENOSPC|EDQUOT|EFBIG|EMFILE|ENOMEM)\b|disk is full"
    r"|(?:write error:|\[Errno \d+\]) (?:File too large|Too many open files|Cannot allocate memory)"
    r"|: (?:[Cc]an(?:not|'t) fork|fork: (?:retry|Resource|Cannot))|: echo: (?:echo: )?I/O error"
)
"""What programs say when the machine has run short."""


def check_room(folder: Path) -> None:
    disk = os.statvfs(folder)
    # A disk that does not count its blocks or its files gives 0 for all of them.
    lacks_bytes = disk.f_blocks and disk.f_bavail * disk.f_frsize < _LEAST_BYTES
    if lacks_bytes or (disk.f_files and disk.f_favail < _LEAST_FILES):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(folder))
