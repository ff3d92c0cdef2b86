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
from typing import Literal

_FEW = 1000
_PYTHON = re.compile(r"python|\.py\b")
_TELLS_LINKS_APART = re.compile(r"scandir|readdir|is_?(?:sym)?link|lstat|-type\s+d\b|\.walk\(", re.IGNORECASE)
_MAY_WALK = re.compile(
    r"subprocess|system\(|popen|spawn|glob|listdir|iterdir|shutil|import git"
    r"|\.[cm]?[jt]s\b|\$\(|\b(?:ba|z)?sh\s*$",
    re.IGNORECASE | re.MULTILINE,
)

Lister = Literal["imports", "may walk", "any"]
"""A Python that shows no other way to list a folder; a Python among other programs; or anything else."""


def lister_in(texts: Iterable[str]) -> Lister:
    """By the names, the commands and the sources of the policies."""
    text = "\n".join(texts)
    if not _PYTHON.search(text) or _TELLS_LINKS_APART.search(text):
        return "any"
    return "may walk" if _MAY_WALK.search(text) else "imports"


def hold_little(project: Path, folders: Iterable[str]) -> bool:
    """Whether one level of them all is cheaper to copy than to do without."""
    names = (name for folder in folders for name in _entries(project / folder))
    return next(islice(names, _FEW, None), None) is None


def _entries(folder: Path) -> Iterator[object]:
    with suppress(OSError), os.scandir(folder) as entries:
        yield from entries
