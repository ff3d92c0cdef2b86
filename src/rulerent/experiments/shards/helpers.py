"""The files that a policy's program may read besides its rules.

Hashing the whole tree will not do: shards, logs and build products lie in it, and differ between machines.
"""

import hashlib
import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from fnmatch import fnmatch
from pathlib import Path, PurePosixPath

from pathspec import GitIgnoreSpec

from rulerent.experiments.shards.files import is_output
from rulerent.project.project import Project
from rulerent.project.rules import PolicyRules
from rulerent.syntax.words import word_set
from rulerent.workspace.layout import DROPPED, holds_dependencies

_CODE = word_set(".py .sh .bash .zsh .js .mjs .cjs .ts .mts .cts .rb .pl .pm .lua .php .awk .jq .sed")
_DATA = word_set(".json .yaml .yml .toml .txt .ini .cfg .conf .csv .tsv .list .rules .regex")
_NOISE = ("*.log", "*.pyc", ".DS_Store", "settings.local.json", "rulerent.toml", "rulerent.lock")
_READ_FOR_NAMES = 1 << 20


def helper_digests(project: Project, policies: Sequence[PolicyRules]) -> dict[str, str]:
    """By path: what lies in a folder with a policy's files, and what its command or its code names."""
    policies = [one for one in policies if one.config.run or one.config.settings or one.config.preset]
    if not policies:
        return {}
    root, own = project.root, {file.path for one in policies for file in (*one.files, *one.programs)}
    paths = list(_walk(root, "", [*_NOISE, *(one.rstrip("/") for one in project.config.copy.skip)]))
    named = _by_name(paths, _ignored(root))
    folders = tuple(f"{PurePosixPath(path).parent}/" for path in own)
    settings = {one.config.settings for one in policies if one.config.settings}
    commands = " ".join(text for one in policies for text in (one.config.run or "", *one.config.env.values()))

    pending = [*own, *settings, *(path for path in paths if path.startswith(folders))]
    pending += [path for word in _words(commands) for path in named.pop(word, ())]
    found: dict[str, str] = {}
    while pending:
        path = pending.pop()
        if path in found or not _is_readable(root / path) or is_output(root / path):
            continue
        with (root / path).open("rb") as file:
            start = file.read(_READ_FOR_NAMES)
            file.seek(0)
            found[path] = hashlib.file_digest(file, "sha256").hexdigest()[:16]
        if path in settings or PurePosixPath(path).suffix in _CODE or start.startswith(b"#!"):
            words = _words(start.decode(errors="replace"))
            pending += [path for word in words for path in named.pop(word, ())]
    return {path: found[path] for path in sorted(found.keys() - own)}


def _walk(root: Path, folder: str, skip: Sequence[str]) -> Iterator[str]:
    if not os.access(root / folder, os.R_OK | os.X_OK):
        return
    with os.scandir(root / folder) as entries:
        for entry in entries:
            path = folder + entry.name
            if entry.name in DROPPED or any(fnmatch(path, one) or entry.name == one for one in skip):
                continue
            if not entry.is_dir(follow_symlinks=False):
                yield path
            elif not holds_dependencies(root / path):
                yield from _walk(root, f"{path}/", skip)


def _by_name(paths: Sequence[str], ignored: GitIgnoreSpec) -> dict[str, list[str]]:
    """The words by which code could reach each file. An ignored one has to be named in full."""
    named = defaultdict(list)
    for path in paths:
        file = PurePosixPath(path)
        is_known = file.suffix in _CODE or file.suffix in _DATA
        if is_known or not ignored.match_file(path):
            named[file.name].append(path)
        if is_known and not ignored.match_file(path):
            named[file.parent.name].append(path)
            if file.suffix in _CODE:
                named[file.stem].append(path)
    return named


def _ignored(root: Path) -> GitIgnoreSpec:
    path = root / ".gitignore"
    try:
        return GitIgnoreSpec.from_lines(
            path.read_text(errors="replace").splitlines() if _is_readable(path) else []
        )
    except (ValueError, re.error):
        return GitIgnoreSpec.from_lines([])


def _words(text: str) -> set[str]:
    return {*re.findall(r"[\w.-]+", text), *re.findall(r"[\w-]+", text)}


def _is_readable(path: Path) -> bool:
    return os.access(path, os.R_OK) and path.is_file()
