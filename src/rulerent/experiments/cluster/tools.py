"""The programs that a policy may start, and which of them a machine has."""

import hashlib
import os
import re
import shutil
import subprocess
from collections.abc import Iterable, Sequence
from pathlib import Path

from rulerent.core.digest import digest
from rulerent.disk.reading import read_start
from rulerent.experiments.shards.helpers import helper_digests
from rulerent.project.project import Project
from rulerent.project.rules import PolicyRules

_WORD = re.compile(r"[A-Za-z][\w+-]*(?:\.\d+)*")
_ABSOLUTE = re.compile(r"(?<![\w.}~\"'])(?:/[\w.+-]+)+")
_READ_FOR_WORDS = 1 << 20
_PACKAGES = (
    "import os, sys; print(sys.version, sorted(name for folder in sys.path if os.path.isdir(folder) "
    "for name in os.listdir(folder) if name.endswith(('.dist-info', '.egg-info'))))"
)


def words_of(project: Project, policies: Sequence[PolicyRules]) -> list[str]:
    commands = " ".join(one.config.run or "" for one in policies)
    sources = [file.content for one in policies for file in (*one.files, *one.programs)]
    sources += [
        read_start(project.root / path, _READ_FOR_WORDS) for path in helper_digests(project, policies)
    ]
    texts = [commands, *(source.decode(errors="replace") for source in sources if b"\0" not in source)]
    return sorted(
        {"sh", *_ABSOLUTE.findall(commands), *(word for text in texts for word in _WORD.findall(text))}
    )


def programs_among(words: Iterable[str]) -> dict[str, str]:
    """With the place of each."""
    return {word: place for word in words if (place := shutil.which(word))}


def tools_among(words: Iterable[str], sandboxed: bool = False) -> dict[str, str]:
    """A hash for each program. It goes by content, so machines that were set up alike agree."""
    tools = {}
    for name, place in programs_among(words).items():
        tools[name] = _content(Path(place))
        # A path comes from `run`, so it may lead to a program of the project.
        if re.fullmatch(r"python[\d.]*", name if sandboxed else Path(name).name):
            tools[f"the packages of {name}"] = _packages(place)
    return tools


def _content(program: Path) -> str:
    if not os.access(program, os.R_OK):
        return "unreadable"
    with program.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _packages(python: str) -> str:
    try:
        done = subprocess.run(
            [python, "-I", "-c", _PACKAGES], stdin=subprocess.DEVNULL, capture_output=True, timeout=30
        )
    except (OSError, subprocess.TimeoutExpired):
        return "unknown"
    return digest(done.stdout)
