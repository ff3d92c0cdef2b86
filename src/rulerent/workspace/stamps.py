"""Tells what has been written in a copy. It lists a folder only if that has changed."""

# pathlib would take longer than the calls themselves.
# ruff: noqa: PTH208

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager

from rulerent.workspace.files import LONG_AGO, age

_SMALL = 300
"""Up to this many files and folders, the whole copy is checked after every trial."""

Stamp = tuple[int, ...]


class Stamps:
    """Folders are kept aged, so that even a write within the same tick of the clock shows."""

    def __init__(self, top: str) -> None:
        self._top = top
        self._folders: dict[str, Stamp] = {}
        self._modes: dict[str, int] = {}
        self._entries: dict[str, dict[str, Stamp]] = {}
        """By folder and path. A folder's own stamp here is empty."""
        self._watched = {""}
        self._count = 0

    def record(self, path: str) -> None:
        """Takes a folder, just made, as it should be."""
        if not (stamp := self._stamp(path)) or not stat.S_ISDIR(stamp[0]):
            return
        entries = {child: self._entry(child) for child in self._children(path)}
        self._count += len(entries) - len(self._entries.get(path, ()))
        self._entries[path], self._modes[path] = entries, stamp[0]
        if path.startswith("."):
            self._watched.add(path)
        for child in [child for child in entries if not entries[child]]:
            self.record(child)
        self._renew(path)

    @contextmanager
    def changing(self, path: str, watch: bool = True) -> Iterator[None]:
        """What is done to this path meanwhile is as it should be."""
        folder = path.rpartition("/")[0]
        was_clean = self._stamp(folder) == self._folders[folder]
        yield
        if self._stamp(path):
            self._entries[folder][path] = self._entry(path)
        else:
            self._entries[folder].pop(path, None)
        if was_clean:
            self._settle(folder)
        while watch and folder not in self._watched:
            self._watched.add(folder)
            folder = folder.rpartition("/")[0]

    def age(self, folder: str) -> None:
        """So that the next listing of it shows."""
        if self._stamp(folder) == self._folders[folder]:
            self._renew(folder)

    def changed(self, everywhere: bool) -> Iterator[str]:
        """Paths, parents first. The caller restores each before it asks for the next."""
        for folder in sorted(self._entries if everywhere or self._count <= _SMALL else self._watched):
            stamp = self._stamp(folder)
            if not stamp or stamp[0] != self._modes[folder]:
                yield folder
                continue
            entries = self._entries[folder]
            if stamp == self._folders[folder]:
                yield from [path for path, then in entries.items() if then and self._stamp(path) != then]
                continue
            found = {path: self._entry(path) for path in self._children(folder)}
            yield from [path for path in {*entries, *found} if entries.get(path) != found.get(path)]
            self._renew(folder)

    def _renew(self, folder: str) -> None:
        age(f"{self._top}/{folder}")
        self._folders[folder] = self._stamp(folder)

    def _settle(self, folder: str) -> None:
        whole = f"{self._top}/{folder}"
        os.utime(whole, ns=(os.lstat(whole).st_atime_ns, LONG_AGO))
        self._folders[folder] = self._stamp(folder)

    def _children(self, folder: str) -> list[str]:
        return [f"{folder}/{name}" if folder else name for name in os.listdir(f"{self._top}/{folder}")]

    def _entry(self, path: str) -> Stamp:
        stamp = self._stamp(path)
        return () if stamp and stat.S_ISDIR(stamp[0]) else stamp

    def _stamp(self, path: str) -> Stamp:
        try:
            status = os.lstat(f"{self._top}/{path}" if path else self._top)
        except OSError:
            return ()
        return status.st_mode, status.st_size, status.st_mtime_ns, status.st_ctime_ns
