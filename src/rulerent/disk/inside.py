"""Whether a path lies inside the project. It counts by where it really leads, so a link brings nothing in."""

import os
from pathlib import Path

from rulerent.core.errors import InputError


def real(path: str | Path) -> Path:
    """With every link resolved. It need not exist, and a loop of links is no error."""
    # Past a loop, Python before 3.13 only drops each `..`, which may leave a link unresolved.
    return Path(os.path.realpath(os.path.realpath(path)))


def place_in(root: Path, path: str | Path) -> str | None:
    """Where `path` really lies, relative to `root`, or None if outside. A relative one starts at `root`."""
    try:
        top, target = real(root), real(root / path)
    except ValueError:  # A NUL byte, which names no file.
        return None
    if target.is_relative_to(top):
        return target.relative_to(top).as_posix()
    # A disk that ignores case or the form of accents has several spellings for one folder.
    above, below = Path(*target.parts[: len(top.parts)]), Path(*target.parts[len(top.parts) :])
    try:
        return below.as_posix() if above.samefile(top) else None
    except OSError:
        return None


def is_inside(root: Path, path: str | Path) -> bool:
    return place_in(root, path) is not None


def belongs_to(root: Path, path: str | Path) -> bool:
    """Inside, and not in a `.git`, which no clone brings along and which holds tokens and hooks.

    This is the test for what a project's own files may have sent, shown or written.
    """
    place = place_in(root, path)
    return place is not None and ".git" not in place.casefold().split("/")


def require_inside(root: Path, path: str | Path, what: str, *, file: str | None = None) -> None:
    """Refuses a path that does not belong to the project. `what` names it, and `file` is where it stands."""
    if not belongs_to(root, path):
        where = "into git's own folder" if is_inside(root, path) else "outside the project"
        message = f"{what} leads {where}, so it is neither read nor written. Put the file in the project."
        raise InputError(message, slug="outside-project", file=file)


def refuse_detour(root: Path, path: Path) -> None:
    """A path that the user gives for output may lie anywhere, but no link in the project may lead it out."""
    for step in (path, *path.parents):
        if os.path.islink(step) and belongs_to(root, real(step.parent)) and not belongs_to(root, real(step)):  # noqa: PTH114
            message = "it is a link that leads out of the project, so nothing is written. Name another place."
            raise InputError(message, slug="outside-project", file=str(step))


def require_self_contained(folder: Path) -> None:
    """Refuses a folder that holds a link to anything beyond it."""
    for parent, folders, files in os.walk(folder):
        for path in (Path(parent, name) for name in (*folders, *files)):
            if path.is_symlink() and not belongs_to(folder, path.relative_to(folder)):
                message = "it is a link that leads out of its folder, so it is not read. Put the file there."
                raise InputError(message, slug="outside-project", file=str(path))
