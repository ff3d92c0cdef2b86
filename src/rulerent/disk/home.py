"""The user's home folder, which a container may not have."""

from pathlib import Path

_NOWHERE = "/nonexistent"


def user_home() -> Path:
    """With no HOME and no entry in the user database, a folder in which nothing is found."""
    try:
        return Path.home()
    except RuntimeError:
        return Path(_NOWHERE).absolute()
