"""The files that a policy's program may read besides its rules.

Hashing the whole tree will not do: shards, logs and build products lie in it, and differ between machines.
"""

import hashlib
import os
import re
import tempfile
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path, PurePosixPath

from pathspec import GitIgnoreSpec

from rulerent.experiments.shards.files import is_output
from rulerent.project.project import Project
from rulerent.project.rules import PolicyRules
from rulerent.syntax.words import word_set
from rulerent.workspace.layout import Layout, holds_dependencies
from rulerent.workspace.outside import CODE

_CODE = frozenset(CODE) | word_set(".zsh .mts .cts .pm .lua .php .sed")
_DATA = word_set(".json .yaml .yml .toml .txt .ini .cfg .conf .csv .tsv .list .rules .regex")
_KNOWN = _CODE | _DATA
_NOISE = word_set(".DS_Store settings.local.json rulerent.toml rulerent.lock")
_READ_FOR_NAMES = 1 << 20
_MOST_FOLLOWED = 200
_MOST_OF_A_TEXT = 500
_MOST_HELPERS = 2000
"""A word such as `index` leads into an application's own code, and from there to all of it."""


def helper_digests(project: Project, policies: Sequence[PolicyRules]) -> dict[str, str]:
    """By path: what lies in a folder with a policy's files, and what its command or its code names."""
    policies = [one for one in policies if one.config.run or one.config.settings or one.config.preset]
    if not policies:
        return {}
    own = {file.path for one in policies for file in (*one.files, *one.programs)}
    settings = {one.config.settings for one in policies if one.config.settings}
    # A scanner's config may extend another.
    settings |= {file.path for one in policies if one.config.kind == "scanner" for file in one.files}
    commands = " ".join(text for one in policies for text in (one.config.run or "", *one.config.env.values()))
    layout = Layout(project.root, Path(tempfile.gettempdir()), own, project.config.copy.skip)
    paths = sorted(_walk(layout, ""))
    names = _Names(paths, _ignored(project.root))
    folders = tuple(f"{PurePosixPath(path).parent}/" for path in own)
    beside = [path for path in paths if path.startswith(folders)]

    found: dict[str, str] = {}
    # The nearest come first: these, then what they name, and so on.
    pending = deque([*sorted(own | settings), *names.take(commands), *beside[: _MOST_HELPERS // 2]])
    followed = 0
    while pending and len(found) < len(own) + _MOST_HELPERS:
        path = pending.popleft()
        if path in found or not _is_readable(project.root / path):
            continue
        start, content = _read(project.root / path)
        # An empty file that the code names in full is a switch, and no shell's doing.
        if is_output(start) and (start or PurePosixPath(path).name not in names.said):
            continue
        found[path] = content
        is_code = path in settings or PurePosixPath(path).suffix in _CODE or start.startswith(b"#!")
        if is_code and followed < _MOST_FOLLOWED:
            followed += 1
            pending += names.take(start.decode(errors="replace"))
    return {path: found[path] for path in sorted(found.keys() - own)}


class _Names:
    """The words by which code could reach each file. An ignored one has to be named in full."""

    def __init__(self, paths: Sequence[str], ignored: GitIgnoreSpec) -> None:
        self.said: set[str] = set()
        self._ignored = ignored
        self._paths: dict[str, list[str]] = defaultdict(list)
        for path in paths:
            folder, _, name = path.rpartition("/")
            stem, dot, ending = name.rpartition(".")
            self._paths[name].append(path)
            if dot + ending in _CODE:
                self._paths[stem].append(path)
            if dot + ending in _KNOWN:
                self._paths[folder.rpartition("/")[2]].append(path)

    def take(self, text: str) -> list[str]:
        """The files of the words that are new. A word that fits few files says most, so it comes first."""
        words = {*re.findall(r"[\w.-]+", text), *re.findall(r"[\w-]+", text)} - self.said
        self.said |= words
        ranked = sorted(words & self._paths.keys(), key=lambda word: (len(self._paths[word]), word))
        reached = (path for word in ranked for path in self._paths[word] if self._reaches(word, path))
        return list(islice(reached, _MOST_OF_A_TEXT))

    def _reaches(self, word: str, path: str) -> bool:
        file = PurePosixPath(path)
        return (file.name == word and file.suffix in _KNOWN) or not self._ignored.match_file(path)


def _walk(layout: Layout, folder: str) -> Iterator[str]:
    """Unlike a copy, it follows no link to a folder, and enters no folder of packages."""
    if not os.access(layout.project / folder, os.R_OK | os.X_OK):
        return
    with os.scandir(layout.project / folder) as entries:
        for entry in entries:
            path = folder + entry.name
            if entry.name in _NOISE or path.endswith((".log", ".pyc")) or layout.leaves_out(entry, path):
                continue
            if not entry.is_dir(follow_symlinks=path in layout.needed):
                yield path
            elif not holds_dependencies(Path(entry.path)):
                yield from _walk(layout, f"{path}/")


def _ignored(root: Path) -> GitIgnoreSpec:
    path = root / ".gitignore"
    try:
        return GitIgnoreSpec.from_lines(
            path.read_text(errors="replace").splitlines() if _is_readable(path) else []
        )
    except (ValueError, re.error):
        return GitIgnoreSpec.from_lines([])


def _read(path: Path) -> tuple[bytes, str]:
    """The start of a file, and a hash of all of it."""
    with path.open("rb") as file:
        start = file.read(_READ_FOR_NAMES)
        file.seek(0)
        return start, hashlib.file_digest(file, "sha256").hexdigest()[:16]


def _is_readable(path: Path) -> bool:
    return os.access(path, os.R_OK) and path.is_file()
