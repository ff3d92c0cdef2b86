"""A project's folder as bytes, for a machine that has no access to it."""

import hashlib
import os
import stat
import tempfile
import zlib
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import Literal, NamedTuple

import msgspec

from rulerent.core.digest import digest
from rulerent.core.errors import InputError, MeasurementError
from rulerent.disk.inside import is_inside
from rulerent.syntax.words import word_set
from rulerent.workspace.layout import Layout, holds_dependencies

MOST_BYTES = 512 << 20
_NODE = word_set("node npm npx pnpm yarn tsx bun bunx deno")
_FINDS_ITS_VENV = word_set("uv poetry pdm hatch pipenv")

_Kind = Literal["folder", "file", "link"]


class _Entry(NamedTuple):
    path: bytes
    kind: _Kind
    content: bytes = b""
    mode: int = 0


class Parcel:
    def __init__(
        self, root: Path, under_test: Collection[str], skip: Collection[str], words: Collection[str]
    ) -> None:
        """`words` are those of the policies' commands and code. They tell which packages are needed."""
        walk = _Walk(Layout(root, Path(tempfile.gettempdir()), under_test, skip), set(words))
        self._entries = list(_read(root, walk.below("")))
        self.lacks_links = walk.has_left_project
        """Something that a copy on this machine would reach through a link is not in it."""

    def packed(self) -> bytes:
        return zlib.compress(msgspec.msgpack.encode(self._entries), 1)

    def digest(self, ignoring: Collection[str]) -> str:
        return digest(
            [
                (one.path.hex(), one.kind, hashlib.sha256(one.content).hexdigest(), one.mode)
                for one in self._entries
                if os.fsdecode(one.path) not in ignoring
            ]
        )


def unpack(packed: bytes, root: Path, contents: Mapping[str, bytes]) -> Path:
    """`contents` take the place of what was packed: a file may have been edited since its rules were read."""
    root.mkdir(parents=True)
    root = root.resolve()
    for entry in msgspec.msgpack.decode(zlib.decompress(packed), type=list[_Entry]):
        name = os.fsdecode(entry.path)
        path = root / name
        # Where case does not count, two names can be one, and the first of them a link.
        if os.path.lexists(path) or not path.resolve().is_relative_to(root):
            message = f"{name} cannot be unpacked into the project's folder. List it as `skip` under [copy]."
            raise MeasurementError(message, slug="worker-failed")
        if entry.kind == "folder":
            path.mkdir()
        elif entry.kind == "link":
            path.symlink_to(os.fsdecode(entry.content))
        else:
            path.write_bytes(contents.get(name, entry.content))
            path.chmod(entry.mode)
    return root


def _read(root: Path, found: Iterator[tuple[str, _Kind]]) -> Iterator[_Entry]:
    size = 0
    for path, kind in found:
        source, name = root / path, os.fsencode(path)
        if kind != "file":
            yield _Entry(name, kind, os.fsencode(_target(root, path)) if kind == "link" else b"")
            continue
        status = source.stat()
        if (size := size + status.st_size) > MOST_BYTES:
            raise InputError(
                f"With {path}, the project holds over {MOST_BYTES >> 20} MB, which is too much to send "
                "to every worker. List what no policy needs as `skip` under [copy].",
                slug="project-too-large",
            )
        yield _Entry(name, kind, source.read_bytes(), stat.S_IMODE(status.st_mode) & 0o777)


class _Walk:
    """Unlike a copy, a parcel holds packages whole, and nothing from outside but the files under test."""

    def __init__(self, layout: Layout, words: set[str]) -> None:
        self._layout, self._words = layout, words
        self.has_left_project = False

    def below(self, folder: str, is_installed: bool = False) -> Iterator[tuple[str, _Kind]]:
        is_outside = self._is_outside(folder)
        with os.scandir(self._layout.project / folder) as listing:
            entries = sorted(listing, key=lambda entry: entry.name)
        for entry in entries:
            path = folder + entry.name
            is_needed = path in self._layout.needed
            if self._layout.leaves_out(entry, path):
                continue
            if is_outside and not is_needed:
                self.has_left_project = True
            elif entry.is_symlink() and not is_needed:
                self.has_left_project |= not is_installed and self._is_outside(path)
                yield path, "link"
            elif entry.is_dir() and os.access(entry, os.R_OK | os.X_OK):
                holds = not is_installed and not is_needed and holds_dependencies(Path(entry))
                if not holds or self._is_used(Path(entry)):
                    yield path, "folder"
                    yield from self.below(f"{path}/", is_installed or holds)
            elif entry.is_file() and os.access(entry, os.R_OK):
                yield path, "file"

    def _is_outside(self, path: str) -> bool:
        return not is_inside(self._layout.project, self._layout.project / path)

    def _is_used(self, packages: Path) -> bool:
        if packages.name == "node_modules":
            return bool(self._words & {*_NODE, packages.name})
        finders = _FINDS_ITS_VENV if (packages / "pyvenv.cfg").exists() else ()
        return bool(self._words & {*finders, packages.name.lstrip(".")})


def _target(root: Path, link: str) -> str:
    real = Path(os.path.realpath(root / link))
    return os.path.relpath(real, (root / link).parent) if real.is_relative_to(root) else str(real)
