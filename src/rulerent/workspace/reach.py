"""What trials depend on in a project: a fingerprint of the snapshot, and whatever else they have touched."""

import os
import threading
import time
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

from rulerent.core.digest import digest
from rulerent.workspace.files import fingerprint_file
from rulerent.workspace.outside import digest_outside, unrepeatable
from rulerent.workspace.snapshot import Listing, Snapshot


class Reach:
    """A name is a kind (`file`, `level`, `tree` or `outside`), a space, and a path in the project."""

    def __init__(self, snapshot: Snapshot, sees_use: bool) -> None:
        self.wanted: set[str] = set()
        """The ignored files that the snapshot holds. Only a read makes them count."""
        self._snapshot, self._sees_use = snapshot, sees_use
        self._since = time.time_ns()
        self._lock = threading.RLock()
        self._ignored: set[str] = set()
        self._words = dict(snapshot.start)
        self._taken_in = 0
        self._has_run = False
        self._reached: dict[str, str] = {}
        self._digests: dict[str, str] = {}
        self._recalled: list[tuple[str, bool]] = []

    def fingerprint(self, ignoring: Collection[str]) -> str:
        with self._lock:
            new = set(ignoring) - self._snapshot.layout.needed - self._ignored
            self._ignored |= new
            self.wanted.update(new & self._words.keys())
            if self._has_run:
                self._add(f"file {path}" for path in new)
        return _digest(self._snapshot.start, ignoring)

    def reached(self) -> Mapping[str, str]:
        with self._lock:
            self.take_in()
            if not self._sees_use:
                self.note(self.wanted, self._snapshot.exits.values())
            return self._reached

    def digest_of(self, name: str) -> str:
        with self._lock:
            if name not in self._digests:
                self._digests[name] = self._today(name)
            return self._digests[name]

    def reopen(self) -> None:
        """The folders that stored outcomes rest on. The trial that showed the need may not run again."""
        with self._lock:
            recalled, self._recalled = self._recalled, []
            for path, whole in sorted(recalled):
                below = [one for one in self._snapshot.deferred if whole and one.startswith(f"{path}/")]
                self._snapshot.open([path, *below], whole)

    def note(self, read: Iterable[str], owners: Iterable[str]) -> None:
        with self._lock:
            self._has_run = True
            self._add([*(f"file {path}" for path in read), *(f"outside {owner}" for owner in owners)])

    def take_in(self) -> None:
        """The folders that the snapshot has opened."""
        with self._lock:
            opened = self._snapshot.opened[self._taken_in :]
            self._taken_in += len(opened)
            found = {}
            for folder, whole, listing in opened:
                self._words |= listing
                self.wanted |= self._ignored & listing.keys()
                name = f"{'tree' if whole else 'level'} {folder}"
                found[name] = self._as_copied(name, _digest(listing, self._ignored))
            if found:
                self._reached = self._reached | found

    def _add(self, names: Iterable[str]) -> None:
        # A new mapping each time, since another thread may be reading the last.
        if new := {name: self._as_seen(name) for name in names if name not in self._reached}:
            self._reached = self._reached | new

    def _as_seen(self, name: str) -> str:
        kind, _, path = name.partition(" ")
        return self._as_copied(name, self._of_file(path)) if kind == "file" else self.digest_of(name)

    def _as_copied(self, name: str, copied: str) -> str:
        """If it changed after a stored outcome was checked against it, this run rests on both states."""
        return copied if self._digests.setdefault(name, copied) == copied else unrepeatable()

    def _today(self, name: str) -> str:
        kind, _, path = name.partition(" ")
        if kind == "file":
            return self._of_file(path)
        if kind == "outside":
            return digest_outside(Path(os.path.realpath(self._snapshot.layout.project / path)), self._since)
        self._recalled.append((path, kind == "tree"))
        return _digest(self._snapshot.today(path, whole=kind == "tree"), self._ignored)

    def _of_file(self, path: str) -> str:
        """With the names of the ignored files beside it: a hook may read every corpus in a folder."""
        project = self._snapshot.layout.project
        beside = [one for one in self._ignored if Path(one).parent == Path(path).parent]
        word = self._words.get(path) or fingerprint_file(f"{project}/{path}")
        return digest(word, sorted(one for one in beside if os.path.lexists(project / one)))


def _digest(listing: Listing, ignoring: Collection[str]) -> str:
    return digest({path: word for path, word in listing.items() if path not in ignoring})
