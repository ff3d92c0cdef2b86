"""A rule's recorded verdict, with the hashes of all that it depends on."""

from dataclasses import dataclass
from typing import Literal

from rulerent.core.effect import Arm
from rulerent.core.verdict import Verdict

Part = Literal["rule", "probes", "model", "context"]


@dataclass(frozen=True)
class Basis:
    """Short hashes, the same on every machine."""

    rule: str
    """Of its text, and of the lead-in that gives it its meaning."""
    context: str
    """Of the whole pile; or of the policy's config, files and cases."""
    probes: str | None = None
    """Of what they ask and how they score. Accepting a drafted probe does not change it."""
    model: str | None = None
    """Of its name and of the settings that shape its replies."""

    def changes(self, today: "Basis") -> tuple[Part, ...]:
        """A project that names no model today has not changed it."""
        parts: dict[Part, bool] = {
            "rule": self.rule != today.rule,
            "probes": self.probes != today.probes,
            "model": today.model is not None and self.model != today.model,
            "context": self.context != today.context,
        }
        return tuple(part for part, differs in parts.items() if differs)


@dataclass(frozen=True)
class Exhibit:
    """A case that moved, or a reply."""

    name: str
    """The id of the case or the probe."""
    group: str
    """`lost`, `gained` or `changed`; or the arm: `with`, `without` or `no-pile`."""
    outcome: str
    """`deny -> nothing`; or `pass`, `fail`, `INDETERMINATE`…"""
    given: str
    """The case's input, or the probe's request."""
    reply: str | None = None


@dataclass(frozen=True)
class Sampling:
    """What a prose verdict rests on."""

    model: str
    margin: float
    probes: int
    with_rule: Arm
    without_rule: Arm
    no_pile: Arm
    interval: tuple[float, float] | None
    conflicts: tuple[str, ...]
    packed: bool


@dataclass(frozen=True)
class Receipt:
    id: str
    policy: str | None
    """None for prose."""
    basis: Basis
    date: str
    verdict: Verdict
    reason: str | None
    note: str | None
    partners: tuple[str, ...]
    delta: float | None
    lost: int = 0
    gained: int = 0
    sampling: Sampling | None = None
    exhibits: tuple[Exhibit, ...] = ()
    """A few of each group."""


@dataclass(frozen=True)
class Standing:
    """A rule as it is today, with the latest that was measured of it."""

    id: str
    policy: str | None
    file: str
    line: int
    end_line: int
    text: str
    tokens: int
    basis: Basis
    receipt: Receipt | None
    probes: int = 0
    accepted: int = 0
    """Those of its probes that a person wrote or has accepted."""

    @property
    def changes(self) -> tuple[Part, ...]:
        """What is no longer as it was measured."""
        return self.receipt.basis.changes(self.basis) if self.receipt else ()

    @property
    def is_expired(self) -> bool:
        """A changed context alone does not expire a receipt, but it is marked."""
        return any(change != "context" for change in self.changes)
