"""A listing's lines, as the page lays them out."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from rulerent.core.overview import Entry, FileListing, Line, Overview
from rulerent.reports.overview_words import kind


class Keys:
    """A number for each rule. An id is unique only within its policy, and may hold any character."""

    def __init__(self, overview: Overview) -> None:
        self._numbers = {(one.policy, one.id): number for number, one in enumerate(overview.entries)}

    def of(self, entry: Entry) -> int:
        return self._numbers[entry.policy, entry.id]

    def find(self, policy: str | None, rule: str) -> int | None:
        return self._numbers.get((policy, rule))


class Stretch(NamedTuple):
    text: str
    entry: Entry | None
    is_first: bool


@dataclass(frozen=True)
class Row:
    line: Line
    skipped: int
    """The lines before it that are not shown."""
    stretches: tuple[Stretch, ...]
    tags: tuple[tuple[Entry, int], ...]
    """For each kind of rule that starts here: the first, and how many there are."""


def rows(listing: FileListing) -> Iterator[Row]:
    entries = {entry.id: entry for entry in listing.entries}
    begun: set[str] = set()
    before = 0
    for line in listing.lines:
        stretches = []
        kinds: dict[tuple[str, bool], list[Entry]] = {}
        for text, rule in line.pieces:
            entry = None if rule is None else entries[rule]
            is_first = entry is not None and entry.id not in begun
            if entry and is_first:
                begun.add(entry.id)
                kinds.setdefault((kind(entry), entry.is_older), []).append(entry)
            stretches.append(Stretch(text, entry, is_first))
        tags = tuple((alike[0], len(alike)) for alike in kinds.values())
        yield Row(line, line.number - before - 1, tuple(stretches), tags)
        before = line.number
