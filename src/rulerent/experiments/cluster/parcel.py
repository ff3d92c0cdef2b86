"""A project's folder as bytes, for a machine that has no access to it."""

import os
import stat
import zlib
from collections.abc import Collection, Iterator, Mapping
from fnmatch import fnmatch
from pathlib import Path
from typing import Literal, NamedTuple

import msgspec

from rulerent.core.errors import InputError
from rulerent.syntax.words import word_set
from rulerent.workspace.layout import DROPPED, holds_dependencies

MOST_BYTES = 512 << 20
_NODE = word_set("node npm npx pnpm yarn tsx bun bunx deno")
_FINDS_ITS_VENV = word_set("uv poetry pdm hatch pipenv")


class _Entry(NamedTuple):
    path: bytes
    kind: Literal["folder", "file", "link"]
    content: bytes = b""
    mode: int = 0


def pack(root: Path, under_test: Collection[str], skip: Collection[str], words: Collection[str]) -> bytes:
    """`words` are those of the policies' commands and code. They tell which installed packages are needed."""
    needed = {part for path in under_test for part in (Path(path), *Path(path).parents)}
    entries, size = [], 0
    for path, is_link in _Walk(root, needed, [one.rstrip("/") for one in skip], set(words)).of(Path()):
        source, name = root / path, os.fsencode(path)
        if is_link:
            entries.append(_Entry(name, "link", os.fsencode(_target(root, path))))
        elif source.is_dir():
            entries.append(_Entry(name, "folder"))
        elif source.is_file():
            status = source.stat()
            if (size := size + status.st_size) > MOST_BYTES:
                raise InputError(
                    f"With {path}, the project holds over {MOST_BYTES >> 20} MB, which is too much to send "
                    "to every worker. List what no policy needs as `skip` under [copy].",
                    slug="project-too-large",
                )
            entries.append(_Entry(name, "file", source.read_bytes(), stat.S_IMODE(status.st_mode) & 0o777))
    return zlib.compress(msgspec.msgpack.encode(entries), 1)


def unpack(parcel: bytes, root: Path, contents: Mapping[str, bytes]) -> Path:
    """`contents` take the place of what was packed: a file may have been edited since its rules were read."""
    root.mkdir(parents=True)
    for entry in msgspec.msgpack.decode(zlib.decompress(parcel), type=list[_Entry]):
        name = os.fsdecode(entry.path)
        if entry.kind == "folder":
            (root / name).mkdir()
        elif entry.kind == "link":
            (root / name).symlink_to(os.fsdecode(entry.content))
        else:
            (root / name).write_bytes(contents.get(name, entry.content))
            (root / name).chmod(entry.mode)
    return root.resolve()


class _Walk(NamedTuple):
    root: Path
    needed: Collection[Path]
    skip: Collection[str]
    words: set[str]

    def of(self, folder: Path, is_installed: bool = False) -> Iterator[tuple[Path, bool]]:
        """Each path, and whether it is sent as a link. Only links to the files under test are followed."""
        for source in sorted((self.root / folder).iterdir()):
            path = folder / source.name
            is_needed = path in self.needed
            if not is_needed and (path.name in DROPPED or any(fnmatch(str(path), one) for one in self.skip)):
                continue
            if source.is_symlink() and not is_needed:
                yield path, True
            elif source.is_dir() and os.access(source, os.R_OK | os.X_OK):
                holds = not is_installed and not is_needed and holds_dependencies(source)
                if not holds or self._is_used(source):
                    yield path, False
                    yield from self.of(path, is_installed or holds)
            elif source.is_file() and os.access(source, os.R_OK):
                yield path, False

    def _is_used(self, packages: Path) -> bool:
        if packages.name == "node_modules":
            return bool(self.words & {*_NODE, packages.name})
        finders = _FINDS_ITS_VENV if (packages / "pyvenv.cfg").exists() else ()
        return bool(self.words & {*finders, packages.name.lstrip(".")})


def _target(root: Path, link: Path) -> str:
    real = Path(os.path.realpath(root / link))
    return os.path.relpath(real, (root / link).parent) if real.is_relative_to(root) else str(real)
