"""The paths that an entry of rulerent.toml names, and what messages call them."""

import glob
import os
from pathlib import Path


def matches(root: Path, pattern: str, *, hidden: bool = False) -> list[str]:
    """Sorted, and relative to `root` unless the pattern is absolute, which `Path.glob` would refuse."""
    if "\0" in pattern:
        return []
    return sorted(glob.glob(pattern, root_dir=root, recursive=True, include_hidden=hidden))  # noqa: PTH207


def shown_path(root: Path, path: Path) -> str:
    """Relative to the project where it lies inside it, else absolute. A link keeps its own name."""
    for normalise in (os.path.abspath, os.path.realpath):
        base, full = Path(normalise(root)), Path(normalise(path))
        if full.is_relative_to(base):
            return full.relative_to(base).as_posix()
    return os.path.normpath(path.absolute())
