"""The user's home folder, which a container may not have."""

import os
from os import PathLike
from pathlib import Path

_NOWHERE = "/nonexistent"


def user_home() -> Path:
    """With no HOME and no entry in the user database, a folder in which nothing is found."""
    try:
        return Path.home()
    except RuntimeError:
        return Path(_NOWHERE).absolute()


def expanded(path: str | PathLike[str]) -> Path:
    """With `~` replaced. `Path.expanduser` raises for an unknown user."""
    return Path(os.path.expanduser(path))  # noqa: PTH111
