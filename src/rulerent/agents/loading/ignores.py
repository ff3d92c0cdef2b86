"""What the .gitignore files of a project say."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from rulerent.agents.loading import lookup


class Ignores:
    """Paths are relative to the top, and a folder's ends in a slash."""

    def __init__(self, top: Path) -> None:
        self._top = top
        self._files: dict[str, _File] = {}

    def __bool__(self) -> bool:
        return bool(self._files)

    def add(self, folder: str) -> None:
        self._files[folder] = _File(lookup.read_text(self._top / folder / ".gitignore", 1 << 20))

    def covers(self, path: str) -> bool:
        verdicts = (file.verdict(rest) for file, rest in self._above(path))
        return next((verdict for verdict in verdicts if verdict is not None), False)

    def prunes(self, folder: str, name: str) -> bool:
        """Whether ignoring starts at this folder. Asking each pattern in turn is too slow for all folders."""
        if not any(file.may_cover(rest, name) for file, rest in self._above(folder)):
            return False
        return self.covers(folder) and not self.covers(folder.removesuffix(f"{name}/"))

    def _above(self, path: str) -> Iterator[tuple["_File", str]]:
        """Nearest first."""
        end = len(path)
        while end:
            end = path.rfind("/", 0, end - 1) + 1
            if file := self._files.get(path[:end]):
                yield file, path[end:]


class _File:
    def __init__(self, text: str) -> None:
        self._patterns = [pattern for line in text.splitlines() if (pattern := _pattern(line))]
        ignoring = [pattern for pattern in self._patterns if pattern.include]
        self._by_name = _any_of([p for p in ignoring if "/" not in p.pattern.strip().rstrip("/")], "(?:.+/)?")
        self._by_path = _any_of([p for p in ignoring if "/" in p.pattern.strip().rstrip("/")])

    def may_cover(self, path: str, name: str) -> bool:
        return bool(self._by_name.match(f"{name}/") or self._by_path.match(path))

    def verdict(self, path: str) -> bool | None:
        return next((p.include for p in reversed(self._patterns) if p.regex.search(path)), None)


def _pattern(line: str) -> Any:
    from pathspec import GitIgnoreSpec

    try:
        patterns = GitIgnoreSpec.from_lines([line]).patterns
    except (ValueError, re.error):
        return None
    return next((pattern for pattern in patterns if pattern.include is not None), None)


def _any_of(patterns: list[Any], needless: str = "") -> re.Pattern[str]:
    """A bare name has no folders before it, and looking for them is most of the cost of a match."""
    sources = (
        re.sub(r"\(\?P<\w+>", "(?:", pattern.regex.pattern.replace(needless, "")) for pattern in patterns
    )
    return re.compile("|".join(s if s.startswith("^") else f".*?(?:{s})" for s in sources) or "(?!)")
