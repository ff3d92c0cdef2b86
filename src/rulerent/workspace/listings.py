"""Which listings of a folder need not open the deferred folders in it.

Python lists a folder to import from it, and looks no further than the names. Other programs may pass over a
link in a listing where they would have looked into a folder, and that leaves no trace.
"""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

_FEW = 1000
_PYTHON = re.compile(r"python|\.py\b")
_TELLS_LINKS_APART = re.compile(r"scandir|readdir|is_?(?:sym)?link|lstat|-type\s+d\b|\.walk\(", re.IGNORECASE)


def lists_only_to_import(texts: Iterable[str]) -> bool:
    """By the names, the commands and the sources of the policies."""
    text = "\n".join(texts)
    return bool(_PYTHON.search(text)) and not _TELLS_LINKS_APART.search(text)


def hold_little(project: Path, folders: Iterable[str]) -> bool:
    """Whether one level of them all is cheaper to copy than to do without."""
    names = (name for folder in folders for name in _entries(project / folder))
    return next(islice(names, _FEW, None), None) is None


def _entries(folder: Path) -> Iterator[object]:
    with suppress(OSError), os.scandir(folder) as entries:
        yield from entries
