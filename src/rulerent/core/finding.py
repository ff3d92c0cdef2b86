"""Something that is provably wrong with a config, found without running anything."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum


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


def by_severity(findings: Iterable[Finding]) -> dict[Severity, int]:
    counts = Counter(finding.severity for finding in findings)
    return {severity: counts[severity] for severity in Severity}
