"""Digests of what a trial reads in place: installed packages, and the far end of a link."""

# pathlib would take longer than the calls themselves.
# ruff: noqa: PTH112, PTH116

import os
import re
import stat
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from rulerent.core.digest import digest
from rulerent.workspace.files import fingerprint_file
from rulerent.workspace.layout import DROPPED, holds_dependencies

CODE = (".py", ".js", ".mjs", ".cjs", ".ts", ".sh", ".bash", ".rb", ".pl", ".jq", ".awk", ".so", ".node")
_FEW_FILES = 2000
_FEW_BYTES = 20 << 20
_MOST_FILES = 500_000
_ABSOLUTE = re.compile(r"""^(/.+?)\s*$|["'](/[^"'\n]+)["']""", re.MULTILINE)

Found = tuple[str, str, os.stat_result]
"""A file's name within what was walked, its path and its status."""


def unrepeatable() -> str:
    """A digest that no later run matches."""
    return os.urandom(32).hex()


def digest_outside(path: Path, since: int) -> str:
    """What has changed after `since` may have been read in either state."""
    if os.path.isdir(path):
        files = list(islice(_walk(str(path)), _MOST_FILES))
    else:
        files = [*found(str(path), ""), *code_beside(path)]
    files += [one for target in editable_targets(files) for one in module_code(target)]
    if len(files) >= _MOST_FILES or any(status.st_ctime_ns > since for _, _, status in files):
        return unrepeatable()
    return digest_files(files)


def digest_files(files: list[Found]) -> str:
    """A few go by content, which is the same on every machine. Many go by size and time."""
    if len(files) <= _FEW_FILES and sum(status.st_size for _, _, status in files) <= _FEW_BYTES:
        return digest(sorted((name, fingerprint_file(path) or "") for name, path, _ in files))
    return digest(sorted((name, one.st_size, one.st_mtime_ns, one.st_ctime_ns) for name, _, one in files))


def found(path: str, name: str) -> Iterator[Found]:
    with suppress(OSError, ValueError):
        if stat.S_ISREG((status := os.stat(path)).st_mode):
            yield name, path, status


def code_beside(path: Path) -> list[Found]:
    """A script finds its own helpers from its real place."""
    return code_in(path.parent) if path.name.endswith(CODE) else []


def code_in(folder: Path) -> list[Found]:
    """In a folder of ordinary size, at any depth. Otherwise only at its top."""
    is_shared = len(folder.parts) < 3
    paths = [] if is_shared else list(islice(_paths(str(folder), own_only=True), _FEW_FILES))
    if is_shared or len(paths) == _FEW_FILES:
        paths = [entry.path for entry in entries(str(folder))]
    return _found_all(str(folder), (path for path in paths if path.endswith(CODE)))


def editable_targets(files: Iterable[Found]) -> list[str]:
    """Where editable installs lead. A module's path may lack its suffix."""
    targets = set()
    for _, path, _ in files:
        if path.endswith((".pth", ".egg-link")) or "/__editable__" in path:
            with suppress(OSError):
                text = Path(path).read_text("utf-8", errors="replace")
                targets |= {line or quoted for line, quoted in _ABSOLUTE.findall(text)}
    return sorted(targets)


def module_code(path: str) -> list[Found]:
    """Of a Python package, or of a module without its suffix."""
    paths = (one for one in _paths(path, own_only=True) if one.endswith(CODE))
    return [*_found_all(path, paths), *found(f"{path}.py", "")]


def _walk(top: str) -> Iterator[Found]:
    for path in _paths(top, own_only=False):
        yield from found(path, path[len(top) :])


def entries(folder: str) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as listed:
            return sorted(listed, key=lambda entry: entry.name)
    except (OSError, ValueError):
        return []


def _found_all(top: str, paths: Iterable[str]) -> list[Found]:
    return [one for path in paths for one in found(path, path[len(top) :])]


def _paths(top: str, own_only: bool) -> Iterator[str]:
    """Of all but folders. Links are followed, each target once."""
    pending, seen = [top], {os.path.realpath(top)}
    while pending:
        for entry in entries(pending.pop()):
            if entry.name in DROPPED or entry.name == ".cache":
                continue
            if not (os.path.isdir(entry.path) if entry.is_symlink() else entry.is_dir()):
                yield entry.path
            elif own_only and holds_dependencies(Path(entry.path)):
                continue
            elif not entry.is_symlink():
                pending.append(entry.path)
            elif (real := os.path.realpath(entry.path)) not in seen:
                seen.add(real)
                pending.append(entry.path)
