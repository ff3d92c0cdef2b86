"""Sees, by times of access, what the trials in one copy have touched."""

from collections.abc import Collection, Mapping

from rulerent.workspace.files import was_used


class Tripwires:
    def __init__(self, top: str, wanted: set[str]) -> None:
        self.deferred: set[str] = set()
        self.tripped: set[str] = set()
        """Deferred folders that were entered or replaced."""
        self.listed: set[str] = set()
        """Deferred folders whose parent was listed."""
        self.read: set[str] = set()
        """Of the wanted files."""
        self.left_by: set[str] = set()
        """The owners of the exits that were taken."""
        self._top, self._wanted = top, wanted
        self._exits: dict[str, str] = {}
        self._by_parent: dict[str, set[str]] = {}

    def lay(self, path: str, deferred: Collection[str], exits: Mapping[str, str]) -> None:
        """For a path that has just been copied."""

        def is_within(other: str) -> bool:
            return not path or other == path or other.startswith(f"{path}/")

        self.deferred = {one for one in self.deferred if not is_within(one)} | set(
            filter(is_within, deferred)
        )
        self._by_parent = {}
        for one in self.deferred:
            self._by_parent.setdefault(one.rpartition("/")[0], set()).add(one)
        self._exits |= {one: owner for one, owner in exits.items() if is_within(one)}

    def look(self) -> None:
        for parent, folders in self._by_parent.items():
            if self._was_used(parent):
                self.listed |= folders
        self.tripped.update(filter(self._was_used, self.deferred))
        self.read.update(path for path in self._wanted - self.read if self._was_read(path))
        for path, owner in self._exits.items():
            if owner not in self.left_by and self._was_used(path):
                self.left_by.add(owner)

    def _was_read(self, path: str) -> bool:
        """A deferred folder on the way must not be entered by this very question."""
        parts = path.split("/")
        is_behind = any("/".join(parts[:end]) in self.deferred for end in range(1, len(parts)))
        return not is_behind and self._was_used(path)

    def _was_used(self, path: str) -> bool:
        return was_used(f"{self._top}/{path}")
