"""The paths that an entry of rulerent.toml names with wildcards."""

import glob
from pathlib import Path


def matches(root: Path, pattern: str, *, hidden: bool = False) -> list[str]:
    """Sorted, and relative to `root` unless the pattern is absolute, which `Path.glob` would refuse."""
    if "\0" in pattern:
        return []
    return sorted(glob.glob(pattern, root_dir=root, recursive=True, include_hidden=hidden))  # noqa: PTH207
