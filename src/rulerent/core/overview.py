"""The latest that is known of a project's config, in a form that is fit to be shared."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from rulerent.core.counting import count_each
from rulerent.core.finding import Finding, Severity, by_severity
from rulerent.core.receipt import Part, Receipt
from rulerent.core.study_result import StudyResult


class EntryStatus(StrEnum):
    """A verdict that still holds, or why there is none."""

    LOAD_BEARING = "load-bearing"
    UNMEASURED = "unmeasured"
    BROKEN = "broken"
    INCONCLUSIVE = "inconclusive"
    EXPIRED = "expired"
    NOT_MEASURED = "not-measured"


@dataclass(frozen=True)
class Entry:
    """One rule."""

    id: str
    policy: str | None
    """None for prose."""
    file: str
    line: int
    end_line: int
    text: str
    tokens: int
    receipt: Receipt | None
    """None once it has expired, so that no report can show it as current."""
    changes: tuple[Part, ...] = ()
    """Since it was last measured."""
    kept: bool = False
    drafted: int = 0
    """Those of its probes that nobody has accepted."""
    withheld: int = 0
    """The cases or replies of its receipt that may not be shown."""

    @property
    def status(self) -> EntryStatus:
        if self.receipt:
            return EntryStatus(self.receipt.verdict)
        return EntryStatus.EXPIRED if self.changes else EntryStatus.NOT_MEASURED

    @property
    def reason(self) -> str | None:
        return self.receipt.reason if self.receipt else None

    @property
    def is_older(self) -> bool:
        """Its verdict was measured under another pile, or another state of its policy."""
        return bool(self.receipt and self.changes)


class Piece(NamedTuple):
    text: str
    rule: str | None
    """The id of the rule that it is a part of."""


@dataclass(frozen=True)
class Line:
    number: int
    pieces: tuple[Piece, ...]
    findings: tuple[Finding, ...] = ()


@dataclass(frozen=True)
class FileListing:
    """A file, as one policy or the pile sees it. A file may also be listed for its findings alone."""

    file: str
    lines: tuple[Line, ...]
    """Those near a rule or a finding."""
    length: int
    """Of the whole file, in lines."""
    policy: str | None = None
    entries: tuple[Entry, ...] = ()


@dataclass(frozen=True)
class StudyEntry:
    folder: str
    result: StudyResult | None
    problem: str | None = None
    """Why it has no result."""


@dataclass(frozen=True)
class Overview:
    name: str
    """Of the project's folder."""
    release: str
    prefix: str
    """From the top of the repository to the project, with a final slash; or empty."""
    listings: tuple[FileListing, ...]
    findings: tuple[Finding, ...]
    studies: tuple[StudyEntry, ...]
    omissions: tuple[str, ...]
    """What is left out, and why."""
    is_scanned: bool = True
    """False where no agent has config in the project."""

    @property
    def entries(self) -> list[Entry]:
        return [entry for listing in self.listings for entry in listing.entries]

    @property
    def prose(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.policy is None]

    @property
    def summary(self) -> dict[EntryStatus, int]:
        return tally(self.entries)

    @property
    def severities(self) -> dict[Severity, int]:
        return by_severity(self.findings)


def tally(entries: Iterable[Entry]) -> dict[EntryStatus, int]:
    return count_each(EntryStatus, (entry.status for entry in entries))
