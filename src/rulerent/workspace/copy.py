"""One scratch copy of a project, put back in order after each trial."""

import os
import shutil
import stat
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from rulerent.workspace.process import NO_FORK

_HOME_FOLDERS = {".claude", ".codex"}
"""Under an agent these exist, and hooks write their logs there without making them."""
_SMALL = 300
"""Up to this many files and folders, the whole copy is checked after every trial."""
_LONG_AGO = 1_600_000_000 * 10**9

Stamp = tuple[int, int, int]


class Copy:
    def __init__(self, snapshot: Path, base: Path, name: str) -> None:
        self.base = base
        self.root = base / "project" / name
        self.home = base / "home"
        self.tmp = base / "tmp"
        self.marks = self.tmp.with_name("marks")
        self._snapshot = snapshot
        self._placed: dict[str, bytes | None] = {}
        self._writes = 0
        with NO_FORK:
            shutil.copytree(snapshot, self.root, symlinks=True)
        self._empty_private_folders()
        self._stamps: dict[str, dict[str, Stamp]] = {}
        self._record("")
        small = sum(map(len, self._stamps.values())) <= _SMALL
        self._watched = {folder for folder in self._stamps if small or not folder or folder.startswith(".")}

    def place(self, files: Mapping[str, bytes | None]) -> None:
        """Makes these files hold this content, or be absent. Those placed earlier are put back."""
        for path in self._placed.keys() - files.keys():
            del self._placed[path]
            self._restore(path)
        for path, content in files.items():
            if path not in self._placed or self._placed[path] != content:
                self._placed[path] = content
                self._restore(path)

    def was_read(self, path: str) -> bool:
        """Whether a file was opened since it was placed. Some file systems do not record that."""
        with suppress(OSError):
            return (self.root / path).stat().st_atime_ns > _LONG_AGO + 10**15
        return False

    def reset(self, thorough: bool) -> None:
        """Undoes what a trial wrote, so that no state passes to the next one.

        In a large project only a thorough reset looks everywhere. The others look at the top folder, hidden
        folders, those of the files under test, and wherever a write has been seen.
        """
        self.marks.unlink(missing_ok=True)
        self._empty_private_folders()
        self.root.mkdir(parents=True, exist_ok=True)
        for folder in sorted(self._stamps if thorough else self._watched):
            expected, found = self._stamps[folder], self._scan(folder)
            for name in [name for name in {*expected, *found} if expected.get(name) != found.get(name)]:
                self._restore(str(Path(folder, name)))

    def _empty_private_folders(self) -> None:
        _keep_only(self.tmp, set())
        _keep_only(self.home, _HOME_FOLDERS)
        for name in _HOME_FOLDERS:
            _keep_only(self.home / name, set())

    def _restore(self, path: str) -> None:
        with NO_FORK:
            self._write(path)
        target = self.root / path
        folder, _, name = path.rpartition("/")
        self._watched.add(folder)
        self._stamps[folder].pop(name, None)
        if os.path.lexists(target):
            self._stamps[folder][name] = _stamp(target.lstat())

    def _write(self, path: str) -> None:
        source, target = self._snapshot / path, self.root / path
        remove(target)
        if path in self._placed:
            if (content := self._placed[path]) is not None:
                target.write_bytes(content)
                target.chmod(stat.S_IMODE(source.stat().st_mode) if source.exists() else 0o644)
                # A time of its own, for caches that go by it; an old one, so that a later write shows.
                self._writes += 1
                os.utime(target, ns=(_LONG_AGO, _LONG_AGO + self._writes * 10**9))
        elif source.is_dir() and not source.is_symlink():
            shutil.copytree(source, target, symlinks=True)
            self._record(path)
            for placed in [placed for placed in self._placed if placed.startswith(f"{path}/")]:
                self._restore(placed)
        elif os.path.lexists(source):
            shutil.copy2(source, target, follow_symlinks=False)

    def _record(self, folder: str) -> None:
        self._stamps[folder] = self._scan(folder)
        for name, (mode, _, _) in self._stamps[folder].items():
            if stat.S_ISDIR(mode):
                self._record(f"{folder}/{name}" if folder else name)

    def _scan(self, folder: str) -> dict[str, Stamp]:
        with os.scandir(f"{self.root}/{folder}") as entries:
            return {entry.name: _stamp(entry.stat(follow_symlinks=False)) for entry in entries}


def _keep_only(folder: Path, names: set[str]) -> None:
    if folder.is_symlink() or not folder.is_dir() or any(one.name not in names for one in folder.iterdir()):
        remove(folder)
        folder.mkdir()


def _stamp(status: os.stat_result) -> Stamp:
    if stat.S_ISDIR(status.st_mode):
        return status.st_mode, 0, 0
    return status.st_mode, status.st_size, status.st_mtime_ns


def remove(path: Path) -> None:
    """Never follows a link, and is not stopped by a folder that a hook made read-only."""
    if path.is_dir() and not path.is_symlink():
        path.chmod(0o700)
        for child in path.iterdir():
            remove(child)
        path.rmdir()
    else:
        path.unlink(missing_ok=True)
