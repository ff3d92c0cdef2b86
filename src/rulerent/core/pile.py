"""The prose that an agent is given: which files, in what order, and which parts of each."""

from bisect import bisect_right
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from pathlib import Path

CharRange = tuple[int, int]
"""Characters `start:end` of a file's `source`."""


class Loads(StrEnum):
    ALWAYS = "always"
    CONDITIONAL = "conditional"
    NEVER = "never"


class Kind(StrEnum):
    INSTRUCTIONS = "instructions"
    RULE = "rule"
    IMPORT = "import"
    MEMORY = "memory"
    SKILL = "skill"
    COMMAND = "command"
    SUBAGENT = "subagent"
    SETTING = "setting"

    @property
    def listed(self) -> bool:
        """Only a name and a description are given at the start; the body comes when it is called."""
        return self in (Kind.SKILL, Kind.COMMAND, Kind.SUBAGENT)


class Scope(StrEnum):
    MANAGED = "managed"
    USER = "user"
    ANCESTOR = "ancestor"
    """A folder above the repository."""
    PROJECT = "project"
    LOCAL = "local"


class Cause(StrEnum):
    """Why a file never loads."""

    SHADOWED = "shadowed"
    EXCLUDED = "excluded"
    EMPTY = "empty"
    TOO_LARGE = "too-large"
    OVER_BUDGET = "over-budget"
    TOO_DEEP = "too-deep"
    UNAPPROVED = "unapproved"
    UNTRUSTED = "untrusted"
    UNREADABLE = "unreadable"
    NOT_TEXT = "not-text"
    WRONG_NAME = "wrong-name"
    FRONT_MATTER = "front-matter"
    HIDDEN = "hidden"
    ELSEWHERE = "elsewhere"
    """It would load if the agent were started in another folder."""


class Fate(StrEnum):
    """What becomes of a part of a file."""

    LOADED = "loaded"
    STRIPPED = "stripped"
    CUT = "cut"
    ON_CALL = "on-call"
    """The body of a skill, a command or a subagent."""
    NEVER = "never"


@dataclass(frozen=True)
class Omission:
    """A part of a file that is left out when the rest loads."""

    start: int
    end: int
    fate: Fate
    why: str


@dataclass(frozen=True)
class Import:
    """An `@word` that the agent takes for a path, whether or not there is such a file."""

    written: str
    line: int
    target: Path
    found: bool


@dataclass(frozen=True)
class PileFile:
    path: Path
    """As the agent finds it, which may be a symlink. `real` is the file that holds the text."""
    real: Path
    shown: str
    kind: Kind
    scope: Scope
    loads: Loads
    why: str = ""
    """The condition, or why it never loads: a clause without a capital or a full stop."""
    source: str = ""
    """The whole file, decoded as the agent does it, with its own line ends. Empty if it cannot be read."""
    kept: tuple[CharRange, ...] = ()
    """The parts that reach the model, in order. Nothing, if the file never loads."""
    text: str = ""
    """What reaches the model. For a listed kind or a setting it is not a plain copy of the `kept` parts."""
    omitted: tuple[Omission, ...] = ()
    imports: tuple[Import, ...] = ()
    imported_by: Path | None = None
    outside: bool = False
    """Its real path is outside the project, so it must not be sent to a model."""
    cause: Cause | None = None
    displaced_by: Path | None = None
    """The file that shadows it."""

    def line_of(self, offset: int) -> int:
        return bisect_right(self._line_starts, offset)

    def span_of(self, line: int, end_line: int) -> CharRange:
        """These lines, counted from 1, without the white space around them."""
        starts = [*self._line_starts[line - 1 : end_line + 1], len(self.source)]
        start, end = starts[0], starts[min(end_line - line + 1, len(starts) - 1)]
        lines = self.source[start:end]
        start += len(lines) - len(lines.lstrip())
        return start, start + len(lines.strip())

    def fate(self, line: int, end_line: int) -> Fate:
        """Lines that are cut anywhere are cut. Otherwise they are loaded if any part of them is."""
        if self.loads is Loads.NEVER:
            return Fate.NEVER
        start, end = self.span_of(line, end_line)
        fates = [part.fate for part in self.omitted if part.start < end and start < part.end]
        if Fate.CUT in fates:
            return Fate.CUT
        if not fates or any(first < end and start < last for first, last in self.kept):
            return Fate.LOADED
        return fates[0]

    @property
    def cut(self) -> Omission | None:
        return next((part for part in self.omitted if part.fate is Fate.CUT), None)

    @cached_property
    def _line_starts(self) -> list[int]:
        starts = [0]
        while end := self.source.find("\n", starts[-1]) + 1:
            starts.append(end)
        return starts


@dataclass(frozen=True)
class Pile:
    agent: str
    basis: str
    """`observed` or `documented`."""
    version: str | None
    """The version that was observed."""
    files: tuple[PileFile, ...]
    """Those that always load, in the agent's order; then the conditional ones; then those that never do."""
    notes: tuple[str, ...] = ()
    """What could not be known, in whole sentences."""

    @property
    def always(self) -> tuple[PileFile, ...]:
        return tuple(file for file in self.files if file.loads is Loads.ALWAYS)
