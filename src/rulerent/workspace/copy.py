"""One scratch copy of a project, put back in order after each trial."""

# pathlib would take longer than the calls themselves.
# ruff: noqa: PTH101, PTH102, PTH103, PTH108, PTH114, PTH116, PTH123, PTH208

import os
import stat
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from rulerent.workspace.files import LONG_AGO, copy_tree, remove
from rulerent.workspace.process import NO_FORK
from rulerent.workspace.snapshot import Snapshot
from rulerent.workspace.stamps import Stamps
from rulerent.workspace.tripwires import Tripwires

_HOME_FOLDERS = {".claude", ".codex"}
"""Under an agent these exist, and hooks write their logs there without making them."""


class Copy:
    def __init__(self, snapshot: Snapshot, base: Path, name: str, wanted: set[str], hollow: bool) -> None:
        """Reads of the `wanted` files are noted. A `hollow` copy has empty folders for the deferred ones."""
        self.hollow = hollow
        self.base = base
        self.root = base / "project" / name
        self.home = base / "home"
        self.tmp = base / "tmp"
        self.marks = self.tmp.with_name("marks")
        self.generation = 0
        """Rises when a trial here met a deferred folder. A process that it left running may be misled."""
        self._snapshot, self._top = snapshot, str(self.root)
        self._placed: dict[str, bytes | None] = {}
        self._writes = 0
        self._private = [(str(self.tmp), set[str]()), (str(self.home), _HOME_FOLDERS)]
        self._private += [(f"{self.home}/{name}", set()) for name in _HOME_FOLDERS]
        self._stamps = Stamps(self._top)
        self.wires = Tripwires(self._top, wanted)
        self._restore("")
        self._empty_private_folders()

    def place(self, files: Mapping[str, bytes | None]) -> None:
        """Makes these files hold this content, or be absent. Those placed earlier are put back."""
        for path in self._placed.keys() - files.keys():
            del self._placed[path]
            self._replace(path)
        for path, content in files.items():
            if path not in self._placed or self._placed[path] != content:
                self._placed[path] = content
                self._replace(path)

    def was_read(self, path: str) -> bool:
        """Whether a file was opened since it was placed. Some file systems do not record that."""
        with suppress(OSError):
            return (self.root / path).stat().st_atime_ns > LONG_AGO + 10**15
        return False

    def reset(self, thorough: bool) -> None:
        """Undoes what a trial wrote, so that no state passes to the next one.

        In a large copy only a thorough reset looks everywhere. The others look at the top folder, hidden
        folders, those of the files under test, and wherever a write has been seen.
        """
        self.wires.look()
        remove(self.marks)
        self._empty_private_folders()
        for path in self._stamps.changed(thorough):
            self._restore(path)
        for parent in {path.rpartition("/")[0] for path in self.wires.listed}:
            self._stamps.age(parent)

    def met_deferred(self) -> bool:
        """Whether the work under way has met a deferred folder, and so may be done again."""
        self.wires.look()
        return bool(self.wires.tripped or self.wires.listed)

    def catch_up(self) -> None:
        """Takes in the folders that the snapshot has opened."""
        for path in sorted(self.wires.deferred - self._snapshot.deferred):
            self._replace(path, watch=False)

    def _empty_private_folders(self) -> None:
        for folder, names in self._private:
            if not _holds_only(folder, names):
                remove(folder)
                os.makedirs(folder)

    def _replace(self, path: str, watch: bool = True) -> None:
        with self._stamps.changing(path, watch), NO_FORK:
            self._write(path)

    def _restore(self, path: str) -> None:
        if path:
            self._replace(path)
        else:
            self.root.parent.mkdir(parents=True, exist_ok=True)
            with NO_FORK:
                self._write(path)

    def _write(self, path: str) -> None:
        source, target = (f"{top}/{path}".rstrip("/") for top in (self._snapshot.folder, self._top))
        remove(target)
        if path in self._placed:
            if (content := self._placed[path]) is not None:
                self._write_variant(content, source, target)
        elif os.path.lexists(source):
            copy_tree(source, target)
            self.wires.lay(path, self._snapshot.deferred, self._snapshot.exits)
            if self.hollow:
                self._hollow_out()
            self._stamps.record(path)
            for placed in [placed for placed in self._placed if not path or placed.startswith(f"{path}/")]:
                self._replace(placed)

    def _hollow_out(self) -> None:
        for path in self.wires.deferred:
            if os.path.islink(target := f"{self._top}/{path}"):
                os.unlink(target)
                os.mkdir(target)

    def _write_variant(self, content: bytes, source: str, target: str) -> None:
        mode = 0o644
        with suppress(OSError):
            mode = stat.S_IMODE(os.stat(source).st_mode)
        with open(target, "xb") as file:
            file.write(content)
        os.chmod(target, mode)
        # A time of its own, for caches that go by it; an old one, so that a later write shows.
        self._writes += 1
        os.utime(target, ns=(LONG_AGO, LONG_AGO + self._writes * 10**9))


def _holds_only(folder: str, names: set[str]) -> bool:
    try:
        return stat.S_ISDIR(os.lstat(folder).st_mode) and names.issuperset(os.listdir(folder))
    except OSError:
        return False
