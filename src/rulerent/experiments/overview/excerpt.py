"""A file's text as lines of pieces, each within one rule or none."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

from rulerent.core.finding import Finding
from rulerent.core.overview import Line, Piece
from rulerent.experiments.overview.veil import Veil

Spans = Mapping[str, tuple[int, int]]
"""By rule id, in characters."""
_AROUND = 3
_SHORTEST_GAP = 5


class Excerpt:
    """Secrets are sought in the whole text: the name that gives one away may lie outside the rule."""

    def __init__(self, text: str, spans: Spans, veil: Veil) -> None:
        self._text, self._hidden = text, veil.hidden(text)
        self._rules = sorted((start, end, name) for name, (start, end) in spans.items())
        self._spans = spans
        self.length = text.count("\n") + (not text.endswith("\n"))

    def text_of(self, rule: str) -> str:
        return self._shown(*self._spans[rule])

    def is_telling(self, rule: str) -> bool:
        """Whether its id has a word that only a masked part of it has."""
        start, end = self._spans[rule]
        written, shown = self._text[start:end].lower(), self.text_of(rule).lower()
        return any(word in written and word not in shown for word in re.findall(r"[^\W_]+", rule.lower()))

    def lines(self, findings: Sequence[Finding], names: Mapping[str, str]) -> tuple[Line, ...]:
        """`names` gives the id under which each rule is shown."""
        rows: list[list[Piece]] = [[]]
        for text, rule in self._stretches():
            for index, part in enumerate(text.split("\n")):
                rows += [[]] if index else []
                if part := part.removesuffix("\r"):
                    rows[-1].append(Piece(part, rule and names[rule]))
        at: dict[int, list[Finding]] = defaultdict(list)
        for finding in findings:
            at[min(max(finding.line, 1), self.length)].append(finding)
        lines = [Line(number, tuple(row)) for number, row in enumerate(rows[: self.length], 1)]
        marked = {line.number for line in lines if any(piece.rule for piece in line.pieces)} | set(at)
        return tuple(
            replace(lines[number - 1], findings=tuple(at.get(number, ())))
            for number in _near(marked, self.length)
        )

    def _stretches(self) -> Iterator[tuple[str, str | None]]:
        done = 0
        for start, end, name in self._rules:
            start = max(start, done)
            yield self._shown(done, start), None
            done = max(start, end)
            yield self._shown(start, done), name
        yield self._shown(done, len(self._text)), None

    def _shown(self, start: int, end: int) -> str:
        """A secret leaves its line ends behind, so that lines keep their numbers."""
        parts, index = [], bisect_right(self._hidden, start, key=lambda found: found.end)
        while start < end and index < len(self._hidden) and (found := self._hidden[index]).start < end:
            first, last = max(found.start, start), min(found.end, end)
            ends = "\n" * self._text.count("\n", first, last)
            parts.append(f"{self._text[start:first]}@{found.placeholder}@{ends}")
            start, index = last, index + 1
        return "".join(parts) + self._text[start:end]


def _near(marked: set[int], length: int) -> list[int]:
    near = {number + step for number in marked for step in range(-_AROUND, _AROUND + 1)}
    for before, after in pairwise(sorted({0, length + 1, *near})):
        if after - before <= _SHORTEST_GAP:
            near.update(range(before, after))
    return sorted(number for number in near if 1 <= number <= length)
