"""Copies an example project out."""

from pathlib import Path

from rulerent.core.errors import InputError
from rulerent.disk.writing import PARTIAL, write_file

_PACKAGE = Path(__file__).parent.parent


def copy_example(target: Path) -> None:
    _write(_files("example"), target, "rulerent ablate -C")


def copy_prose_example(target: Path) -> None:
    """An unchanged copy may be there already, so that an interrupted demo goes on from its replies."""
    files = _files("example_prose")
    if not all(_holds(target / name, content) for name, content in files.items()):
        _write(files, target, "rulerent ablate --prose -C")


def _files(example: str) -> dict[Path, bytes]:
    """They are stored under names that no agent or tool loads, and get their real ones here."""
    folder = _PACKAGE / example
    files = {}
    for source in sorted(path for path in folder.rglob("*") if path.is_file()):
        parts = [part.replace("dot-", ".", 1) for part in source.relative_to(folder).parts]
        files[Path(*parts[:-1], parts[-1].removesuffix(".in"))] = source.read_bytes()
    return files


def _holds(path: Path, content: bytes) -> bool:
    try:
        return path.stat().st_size == len(content) and path.read_bytes() == content
    except OSError:
        return False


def _is_unfinished(files: dict[Path, bytes], target: Path) -> bool:
    """Whether it is an empty folder, or holds just what a killed copy leaves."""
    if not target.is_dir():
        return False
    folders = {folder for name in files for folder in name.parents}
    copied = 0
    for path in target.rglob("*"):
        name = path.relative_to(target)
        if name in files and _holds(path, files[name]):
            copied += 1
        elif name not in folders and not path.name.startswith(PARTIAL):
            return False
    return copied < len(files)


def _write(files: dict[Path, bytes], target: Path, command: str) -> None:
    try:
        if target.exists() and not _is_unfinished(files, target):
            message = (
                f"{target} is not empty, and the example would overwrite it. Name a new folder, or sweep "
                f"this one with `{command}`."
            )
            raise InputError(message, slug="not-empty")
        target.mkdir(parents=True, exist_ok=True)
        for name, content in files.items():
            write_file(target / name, content, within=target)
    except OSError as error:
        message = f"{target} cannot be made ({error.strerror}). Name another folder."
        raise InputError(message, slug="no-folder") from None
