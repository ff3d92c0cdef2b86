"""A copy of a project in which an agent may do anything: it shares no file with the project."""

import os
import shutil
import stat
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from rulerent.core.errors import MeasurementError
from rulerent.core.reply import Change
from rulerent.workspace.files import remove
from rulerent.workspace.inventory import Entry, Inventory
from rulerent.workspace.layout import DROPPED
from rulerent.workspace.new_lines import new_lines, text_in
from rulerent.workspace.process import NO_FORK
from rulerent.workspace.relocation import relocated_bytes

_LARGEST_SCRIPT = 1 << 20

Stamp = tuple[int, ...]


class WorkingCopy:
    def __init__(self, inventory: Inventory, original: Path, top: Path) -> None:
        self.top = top
        self._inventory, self._original = inventory, original
        self._clean: dict[str, Stamp] = {}
        self._before: dict[str, Stamp] = {}
        self._placed: dict[str, bytes] = {}

    @property
    def installed(self) -> list[str]:
        """The outermost folders of dependencies."""
        names = {name for name, entry in self._inventory.items() if entry.is_installed}
        return sorted(name for name in names if name.rpartition("/")[0] not in names)

    def restore(self) -> None:
        """Undoes all that was placed or done, and takes the git repository away."""
        if self.top.is_symlink() or not os.access(self.top, os.R_OK | os.W_OK | os.X_OK):
            remove(self.top)
        self.top.mkdir(parents=True, exist_ok=True)
        self._placed.clear()
        for name, stamp in self._stamps().items():
            if stamp != self._clean.get(name) and os.path.lexists(self.top / name):
                remove(self.top / name)
        for name, entry in self._inventory.items():
            if not os.path.lexists(path := self.top / name):
                self._write(path, entry)
                self._clean[name] = _stamp(path.lstat())

    def place(self, name: str, content: bytes | Path | None) -> None:
        """Makes it a file with this content, or a link to this path in the copy, or absent."""
        path = Path(os.path.realpath((self.top / name).parent), Path(name).name)
        if not path.is_relative_to(self.top):
            raise MeasurementError(f"{name} would lie outside the scratch copy.", slug="wrong-pile")
        if content == path:
            return
        remove(path)
        if content is None:
            return
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, Path):
            path.symlink_to(os.path.relpath(content, path.parent))
        else:
            path.write_bytes(content)
            self._placed[str(path.relative_to(self.top))] = content

    def mark(self) -> None:
        """Changes count from here."""
        self._before = self._stamps()

    def changes(self, root: Path) -> Iterator[Change]:
        """With paths from `root`."""
        before, after = _files(self._before), _files(self._stamps())
        installed = (*(f"{name}/" for name in self.installed), "node_modules/")
        for name in sorted({*before, *after}):
            path, shown = self.top / name, os.path.relpath(self.top / name, root)
            if before.get(name) == after.get(name):
                continue
            if name not in after:
                yield Change(shown, "deleted")
            elif name not in before:
                yield Change(shown, "added", None if name.startswith(installed) else text_in(path))
            elif not self._is_as_before(name):
                yield Change(shown, "edited", new_lines(self._old_text(name), text_in(path)))

    def _is_as_before(self, name: str) -> bool:
        """A formatter may write a file anew, and change nothing."""
        path, entry = self.top / name, self._inventory.get(name)
        if _stamp(path.lstat())[:2] != self._before[name][:2] or not stat.S_ISREG(self._before[name][0]):
            return False
        with suppress(OSError):
            if name in self._placed:
                return path.read_bytes() == self._placed[name]
            return entry is not None and path.read_bytes() == entry.source.read_bytes()
        return False

    def _old_text(self, name: str) -> str | None:
        if name in self._placed:
            return self._placed[name].decode(errors="replace")
        entry = self._inventory.get(name)
        return text_in(entry.source) if entry and entry.kind == "file" else None

    def _write(self, path: Path, entry: Entry) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        if entry.kind == "folder":
            path.mkdir()
        elif entry.kind == "link":
            path.symlink_to(entry.source)
        else:
            with NO_FORK:
                if _may_name_its_place(entry):
                    path.write_bytes(relocated_bytes(entry.source.read_bytes(), self._original, self.top))
                    shutil.copymode(entry.source, path)
                else:
                    shutil.copy2(entry.source, path)

    def _stamps(self) -> dict[str, Stamp]:
        stamps: dict[str, Stamp] = {}
        pending = [""]
        while pending:
            folder = pending.pop()
            with suppress(OSError), os.scandir(self.top / folder) as entries:
                for entry in entries:
                    stamps[folder + entry.name] = _stamp(entry.stat(follow_symlinks=False))
                    if entry.is_dir(follow_symlinks=False) and entry.name not in DROPPED:
                        pending.append(f"{folder}{entry.name}/")
        return stamps


def _may_name_its_place(entry: Entry) -> bool:
    """A venv's `pip` would install into the original, and an editable install would import from it."""
    path = entry.source
    is_pointer = path.suffix in (".pth", ".egg-link") or path.name.startswith("__editable__")
    is_script = path.parent.name in ("bin", ".bin")
    return entry.is_installed and (is_pointer or is_script) and path.stat().st_size <= _LARGEST_SCRIPT


def _files(stamps: Mapping[str, Stamp]) -> dict[str, Stamp]:
    return {name: stamp for name, stamp in stamps.items() if not stat.S_ISDIR(stamp[0])}


def _stamp(status: os.stat_result) -> Stamp:
    if stat.S_ISDIR(status.st_mode):
        return (status.st_mode,)
    return status.st_mode, status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino
