"""What the checks share: the piles, who reads each file, and each file's rules."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from rulerent.agents.launch import Launch
from rulerent.agents.loading import title_of
from rulerent.agents.loading.tree import tree_of
from rulerent.core.finding import Place
from rulerent.core.pile import Cause, Fate, Kind, Loads, Pile, PileFile
from rulerent.syntax.prose import ProseRule, split_prose
from rulerent.syntax.words import word_set

_SPECIMENS = word_set(
    "template templates fixture fixtures __fixtures__ testdata example examples sample samples snapshots"
    " vendor third_party third-party archive archived"
)
_PROSE_TYPES = ("", ".md", ".mdc", ".txt")
_LONGEST_PROSE = 1 << 20
_LONGEST_QUOTE = 200


@dataclass(frozen=True)
class Document:
    """A file, however many names it has, with the agents that are given it."""

    file: PileFile
    agents: tuple[str, ...]


class Survey:
    def __init__(self, launch: Launch, piles: Sequence[Pile]) -> None:
        self.launch, self.piles, self.tree = launch, piles, tree_of(launch)
        self._rules: dict[Path, list[ProseRule]] = {}

    def files(self) -> Iterator[tuple[str, PileFile]]:
        for pile in self.piles:
            yield from ((pile.agent, file) for file in pile.files if not self._is_specimen(file))

    @cached_property
    def documents(self) -> list[Document]:
        """The prose that is read whole, at the start or later, or from another folder."""
        given: dict[Path, Document] = {}
        for agent, file in self.files():
            is_read = file.loads is not Loads.NEVER or file.cause is Cause.ELSEWHERE
            if is_read and not file.kind.listed and file.kind is not Kind.SETTING:
                known = given.get(file.real, Document(file, ()))
                given[file.real] = Document(known.file, (*known.agents, agent))
        return list(given.values())

    def readers(self, file: PileFile) -> list[str]:
        return [agent for agent, real in self._loaded if real == file.real]

    def is_mentioned(self, file: PileFile) -> bool:
        """Whether prose that loads names the file, so that the model may open it for itself."""
        return any(file.path.name in other.file.source for other in self.documents if other.file is not file)

    def rules(self, file: PileFile) -> list[ProseRule]:
        """Those that are not stripped. Source code and data that are imported have none."""
        if file.real not in self._rules:
            is_prose = file.real.suffix.lower() in _PROSE_TYPES and len(file.source) < _LONGEST_PROSE
            self._rules[file.real] = split_prose(file.source) if is_prose else []
        return [r for r in self._rules[file.real] if file.fate(r.line, r.end_line) is not Fate.STRIPPED]

    def place(self, file: PileFile, line: int) -> Place:
        """In the file that holds the text, so that a symlink and its target share their findings."""
        start, end = file.span_of(line, line)
        shown = file.shown if file.outside or not file.source else self.launch.shown(file.real)
        return Place(shown, line, file.source[start : min(end, start + _LONGEST_QUOTE)])

    @cached_property
    def _loaded(self) -> list[tuple[str, Path]]:
        return list(
            dict.fromkeys((a, file.real) for a, file in self.files() if file.loads is not Loads.NEVER)
        )

    def _is_specimen(self, file: PileFile) -> bool:
        """A file under `templates/` or `fixtures/` speaks of some other project than this one."""
        if file.loads is Loads.ALWAYS or not file.path.is_relative_to(self.launch.cwd):
            return False
        folders = file.path.relative_to(self.launch.cwd).as_posix().lower()
        return not _SPECIMENS.isdisjoint(re.split(r"(?:^|/)\.", folders)[0].split("/"))


def named(agents: Iterable[str]) -> str:
    *others, last = map(title_of, dict.fromkeys(agents))
    return f"{', '.join(others)} and {last}" if others else last
