"""The one reading of a project from which all copies are made. It grows as deferred folders are opened."""

# pathlib would take longer than the calls themselves.
# ruff: noqa: PTH102

import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from rulerent.workspace.files import NOWHERE, aged_link, fingerprint_file
from rulerent.workspace.layout import Item, Layout
from rulerent.workspace.process import NO_FORK
from rulerent.workspace.repository import create_repository

Listing = Mapping[str, str]
"""By path, a word that differs if the thing there differs."""


class Snapshot:
    def __init__(self, layout: Layout, folder: Path, whole: bool) -> None:
        self.layout, self.folder = layout, folder
        self.deferred: frozenset[str] = frozenset()
        self.exits: dict[str, str] = {}
        """The owner of each link that leads out."""
        self.opened: list[tuple[str, bool, Listing]] = []
        """Each deferred folder that has been copied since, whether whole, and what it held."""
        folder.mkdir()
        with NO_FORK:
            self.start = self._fill("", whole)
        create_repository(folder)

    def open(self, folders: Iterable[str], whole: bool) -> None:
        with NO_FORK:
            for folder in sorted(self.deferred.intersection(folders)):
                (self.folder / folder).unlink()
                (self.folder / folder).mkdir()
                self.opened.append((folder, whole, self._fill(folder, whole)))

    def today(self, folder: str, whole: bool) -> Listing:
        """What opening a folder would find now."""
        words = ((item.path, _word(item)) for item in self.layout.items(folder, whole))
        return {path: word for path, word in words if word}

    def _fill(self, folder: str, whole: bool) -> Listing:
        words = ((item.path, self._write(item)) for item in self.layout.items(folder, whole))
        listing = {path: word for path, word in words if word}
        self.deferred = (self.deferred - {folder}) | {path for path in listing if listing[path] == "deferred"}
        return listing

    def _write(self, item: Item) -> str | None:
        target = f"{self.folder}/{item.path}"
        if item.kind == "file":
            return fingerprint_file(item.source, target)
        if item.kind == "folder":
            os.mkdir(target)
        else:
            aged_link(item.source or NOWHERE, target)
        if item.kind == "exit":
            self.exits[item.path] = item.owner
        return _word(item)


def _word(item: Item) -> str | None:
    """Where an exit leads differs from one machine to the next. What lies there counts once it is reached."""
    if item.kind == "file":
        return fingerprint_file(item.source)
    return f"link {item.source}" if item.kind == "link" else item.kind
