"""Something that is provably wrong with a config, found without running anything."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

from rulerent.core.counting import count_each


class Severity(StrEnum):
    ERROR = "error"
    """A protection or an instruction that the user relies on is not there."""
    WARNING = "warning"
    NOTE = "note"


@dataclass(frozen=True)
class Place:
    file: str
    line: int
    text: str


@dataclass(frozen=True)
class Finding:
    code: str
    severity: Severity
    file: str
    line: int
    text: str
    """The entry at fault."""
    consequence: str
    """What is wrong and what the agent does about it, in whole sentences."""
    remedy: str
    related: Place | None = None
    """The entry that repeats, covers or overrides it."""
    removable: bool = False
    """Deleting the entry is proven to change nothing, even along with all others that are marked so."""

    @property
    def message(self) -> str:
        return f"{self.consequence} {self.remedy}"


def finding(
    code: str, severity: Severity, place: Place, consequence: str, remedy: str, related: Place | None = None
) -> Finding:
    return Finding(code, severity, place.file, place.line, place.text, consequence, remedy, related)


def by_severity(findings: Iterable[Finding]) -> dict[Severity, int]:
    return count_each(Severity, (each.severity for each in findings))
