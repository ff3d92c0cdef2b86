"""The folder of working state."""

from pathlib import Path

from rulerent.core.errors import InputError
from rulerent.disk.writing import write_file

FOLDER_NAME = ".rulerent"


def state_path(root: Path, name: str) -> Path:
    """A cloned repository could hold a link here, which would lead our writes anywhere."""
    path = root / FOLDER_NAME / name
    for part in (path.parent, path):
        if part.is_symlink():
            message = "it is a symlink, and working state is not written through one. Remove it."
            raise InputError(message, slug="bad-store", file=part.relative_to(root).as_posix())
    return path


def make_state_folder(root: Path) -> None:
    ignore = state_path(root, ".gitignore")
    ignore.parent.mkdir(exist_ok=True)
    if not ignore.exists():
        write_file(ignore, "*\n")
