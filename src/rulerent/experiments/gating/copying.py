"""Copies the files that git would commit, with the line ends that they have on every machine."""

# pathlib would take longer than the calls themselves.
# ruff: noqa: PTH101, PTH123

import os
import stat
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from rulerent.core.limits import RULE_FILE_SIZE
from rulerent.disk.inside import place_in, real

_LARGEST = RULE_FILE_SIZE.most
"""Of a larger file only the size is kept: neither an agent nor a policy's rules come from one."""


def copy_files(top: Path, names: Iterable[str], copy: Path) -> None:
    by_folder = defaultdict(set)
    for name in names:
        folder, _, file = name.rpartition("/")
        by_folder[folder].add(file)
    links = []
    for folder, files in by_folder.items():
        if real(top / folder) == top / folder:
            links += [Path(folder, link) for link in _copy_folder(top / folder, files, copy / folder)]
    # Links come last, so that nothing is written through one.
    for link in links:
        if place := place_in(top, link):
            (copy / link).symlink_to(os.path.relpath(top / place, (top / link).parent))


def _copy_folder(source: Path, files: Iterable[str], target: Path) -> list[str]:
    """Returns the names of the links, which it leaves out."""
    links, is_made = [], False
    for file in files:
        try:
            status = os.lstat(f"{source}/{file}")
        except OSError:
            continue
        if not is_made and (stat.S_ISLNK(status.st_mode) or stat.S_ISREG(status.st_mode)):
            target.mkdir(parents=True, exist_ok=True)
            is_made = True
        if stat.S_ISLNK(status.st_mode):
            links.append(file)
        elif stat.S_ISREG(status.st_mode):
            _copy_file(f"{source}/{file}", status, f"{target}/{file}")
    return links


def _copy_file(source: str, status: os.stat_result, target: str) -> None:
    with open(target, "wb") as writer:
        if status.st_size > _LARGEST:
            writer.truncate(status.st_size)
        else:
            with open(source, "rb", buffering=0) as reader:
                writer.write(_with_plain_line_ends(reader.readall(), source))
    os.chmod(target, stat.S_IMODE(status.st_mode))


def _with_plain_line_ends(content: bytes, name: str) -> bytes:
    """A script keeps its own, since there they decide whether it runs."""
    is_script = content.startswith(b"#!") or name.endswith((".sh", ".bash"))
    return content if is_script or b"\0" in content else content.replace(b"\r\n", b"\n")
