"""A prefix rule, and which commands it matches."""

import posixpath
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from rulerent.core.finding import Place
from rulerent.core.rule import Span

RuleDecision = Literal["allow", "prompt", "forbidden"]
DECISIONS: tuple[RuleDecision, ...] = ("allow", "prompt", "forbidden")
"""Weakest first."""

Hosts = Mapping[str, Collection[str]]
"""For a program's name, the only paths that stand for it. Without an entry, every path does."""


@dataclass(frozen=True)
class Entry:
    pattern: tuple[tuple[str, ...], ...]
    """For each leading word, what it may be."""
    decision: RuleDecision
    place: Place
    span: Span
    """The bytes of its top-level statement. The rules that one loop makes share a span."""
    is_alone: bool
    """Its statement does nothing else, so that deleting the span takes out just this rule."""

    @property
    def strength(self) -> int:
        return DECISIONS.index(self.decision)

    def matches(self, words: Sequence[str]) -> bool:
        pairs = zip(words, self.pattern, strict=False)
        return len(words) >= len(self.pattern) and all(word in choices for word, choices in pairs)

    def covers(self, other: "Entry") -> bool:
        """Whether it matches every command that `other` does."""
        pairs = zip(self.pattern, other.pattern, strict=False)
        return len(self.pattern) <= len(other.pattern) and all({*mine} >= {*its} for mine, its in pairs)


def by_program(entries: Iterable[Entry]) -> dict[str, list[Entry]]:
    index: dict[str, list[Entry]] = {}
    for entry in entries:
        for program in dict.fromkeys(entry.pattern[0]):
            index.setdefault(program, []).append(entry)
    return index


def matching(
    words: Sequence[str],
    index: Mapping[str, list[Entry]],
    hosts: Hosts,
    cwd: str,
    removed: Collection[Entry] = (),
) -> list[Entry]:
    """Rules for a program's bare name apply to a path only where no rule names that path."""

    def under(program: str) -> list[Entry]:
        command = [program, *words[1:]]
        return [entry for entry in index.get(program, ()) if entry.matches(command) and entry not in removed]

    if (exact := under(words[0])) or "/" not in words[0]:
        return exact
    path = absolute(words[0], cwd)
    name = posixpath.basename(path)
    return under(name) if path in hosts.get(name, (path,)) else []


def absolute(path: str, cwd: str) -> str:
    return "/" + posixpath.normpath(posixpath.join(cwd, path)).lstrip("/")
