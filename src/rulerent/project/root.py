"""Where a project starts."""

import os
from pathlib import Path

from rulerent.core.errors import InputError
from rulerent.disk.reading import is_folder

CONFIG_NAME = "rulerent.toml"


def find_root(start: Path) -> Path:
    """The nearest folder with a rulerent.toml, else the git root, else `start`."""
    if not is_folder(start):
        raise InputError(f"{start} is not a folder, so there is no project to look at.", slug="no-folder")
    folders = [start.resolve(), *start.resolve().parents]
    marked = (
        folder for mark in (CONFIG_NAME, ".git") for folder in folders if os.path.lexists(folder / mark)
    )
    return next(marked, folders[0])
