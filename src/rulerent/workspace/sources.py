"""The text in which a policy names what it uses outside the copy: its files, and the helpers they name."""

import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path, PurePosixPath

from rulerent.disk.reading import read_start
from rulerent.workspace.outside import CODE

_LARGEST = 1 << 20
_IMPORTS = re.compile(r"^.*(?:\bimport|\brequire|\s-m\s).*", re.MULTILINE)
_CONFIGS = (".toml", ".yaml", ".yml", ".conf", ".env")
"""One may extend another, as a scanner's does."""


def with_helpers(texts: Iterable[str], folder: Path, paths: Iterable[str]) -> list[str]:
    """`paths` are the files in `folder` that could be helpers."""
    by_word = defaultdict(list)
    for path in (path for path in paths if path.endswith(CODE + _CONFIGS)):
        for word in _words_for(PurePosixPath(path)):
            by_word[word].append(path)
    found, seen = list(texts), set[str]()
    for text in found:
        words = {*re.findall(r"[\w-]+\.[\w.-]+", text), *re.findall(r"\w+", " ".join(_IMPORTS.findall(text)))}
        named = {path for word in words & by_word.keys() for path in by_word[word]} - seen
        seen |= named
        found += (text_of(folder / path) for path in sorted(named))
    return found


def text_of(path: Path) -> str:
    """Empty for what is no readable file."""
    with suppress(OSError):
        return read_start(path, _LARGEST).decode(errors="replace")
    return ""


def _words_for(file: PurePosixPath) -> list[str]:
    if file.name.endswith(CODE):
        return [file.parent.name if file.stem in ("__init__", "index") else file.stem, file.name]
    return [file.name]
