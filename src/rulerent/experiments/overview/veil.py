"""Hides secrets, and the paths of this machine."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import fields, is_dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from rulerent.agents.launch import Launch
from rulerent.core.finding import Finding, Place
from rulerent.corpus.redaction import secrets_in
from rulerent.corpus.shapes import Found
from rulerent.disk.home import user_home

_ABSOLUTE = re.compile(r"(?<![\w.:/~@*…<)}-])/(?:[\w.@+~-]+/)+")
_AUTHORED = ("title", "claim", "limitations", "reason")


class Veil:
    def __init__(self, launch: Launch) -> None:
        self._root = launch.root
        names = {launch.home: "HOME", user_home(): "HOME", launch.root: "PROJECT"}
        self._folders = [(_pattern(path), name) for path, name in names.items() if path != path.parent]
        self.text = cache(self._text)
        """What a person or a model wrote. The same case is often the evidence for many rules."""

    def hidden(self, text: str) -> list[Found]:
        """In order, and without overlaps."""
        folders = [
            Found(*match.span(), name) for pattern, name in self._folders for match in pattern.finditer(text)
        ]
        merged: list[Found] = []
        for found in sorted([*folders, *secrets_in(text)], key=lambda each: (each.start, -each.end)):
            if merged and found.start < merged[-1].end:
                merged[-1] = merged[-1]._replace(end=max(found.end, merged[-1].end))
            else:
                merged.append(found)
        return merged

    def message(self, text: str) -> str:
        """What rulerent or a failing program said. Any absolute path in it is this machine's."""
        inside = _pattern(self._root, "/").sub("", text)
        return self.text(_ABSOLUTE.sub("…/", self._without_folders(inside)))

    def finding(self, finding: Finding) -> Finding:
        """A path that the entry itself names stays: the remedy may be to spell it otherwise."""

        def sentence(text: str) -> str:
            text = self._without_folders(text)
            for steps, folder in enumerate(self._root.parents[:-1], 1):
                if str(folder) not in finding.text:
                    text = _pattern(folder, "/").sub("../" * steps, text)
            return self.text(text)

        related = finding.related
        return replace(
            finding,
            text=self.text(finding.text),
            consequence=sentence(finding.consequence),
            remedy=sentence(finding.remedy),
            related=related and Place(related.file, related.line, self.text(related.text)),
        )

    def record(self, value: Any, name: str = "") -> Any:
        """Each plain string in it is a message, unless its field's `name` says that a person wrote it."""
        if is_dataclass(value) and not isinstance(value, type):
            names = (field.name for field in fields(value))
            return replace(value, **{each: self.record(getattr(value, each), each) for each in names})
        if isinstance(value, Mapping):
            return {self.record(key): self.record(item) for key, item in value.items()}
        if type(value) is tuple:
            return tuple(self.record(item, name) for item in value)
        if type(value) is str:
            return self.text(value) if name in _AUTHORED else self.message(value)
        return value

    def _without_folders(self, text: str) -> str:
        for pattern, name in sorted(self._folders, key=lambda each: -len(each[0].pattern)):
            text = pattern.sub(f"@{name}@", text)
        return text

    def _text(self, text: str) -> str:
        return "".join(self._pieces(text))

    def _pieces(self, text: str) -> Iterator[str]:
        done = 0
        for found in self.hidden(text):
            yield f"{text[done : found.start]}@{found.placeholder}@"
            done = found.end
        yield text[done:]


def _pattern(folder: Path, then: str = r"(?![\w-])") -> re.Pattern[str]:
    return re.compile(rf"(?<![\w.@-]){re.escape(str(folder))}{then}")
