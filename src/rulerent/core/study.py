"""The record of a study: when it was locked, and how it was changed since."""

from dataclasses import dataclass
from itertools import takewhile

from rulerent.core.plan import Plan, Spending

OPTIMISTIC = (
    "This is optimistic: it assumes independent answers and the same fall on every probe. Real probes and "
    "calls differ, which can halve the power."
)
"""Goes with every table of power."""
_LEAD = 12


@dataclass(frozen=True)
class Difference:
    """One value that is not as it was locked."""

    key: str
    """The way to it in study.toml, by name where a table has one: `probe.add-dependency.pass_if`."""
    before: str | None
    after: str | None
    """Either is JSON, or None where there is no such key."""

    @property
    def from_the_difference(self) -> tuple[str, str]:
        """Without a long common start, since two texts that are cut short might read the same."""
        before, after = self.before or "", self.after or ""
        start = (
            len(list(takewhile(lambda pair: pair[0] == pair[1], zip(before, after, strict=False)))) - _LEAD
        )
        return (f"...{before[start:]}", f"...{after[start:]}") if start > _LEAD else (before, after)


@dataclass(frozen=True)
class Stamp:
    """Of the registration, or of one amendment."""

    number: int
    """0 for the registration, and from 1 for the amendments."""
    hash: str
    """Over all that is locked, the rest of this stamp included."""
    date: str
    """ISO 8601, in UTC."""
    release: str
    """Of rulerent."""
    previous: str | None = None
    """The hash of the version before it."""
    reason: str | None = None
    changes: tuple[Difference, ...] = ()
    replies_before: int = 0
    """How many replies were known to have been gathered when it was made."""
    adds_rounds: bool = False

    @property
    def after_data(self) -> bool:
        return self.replies_before > 0

    @property
    def timing(self) -> str:
        """Of an amendment, in whole sentences."""
        if not self.after_data:
            return "Made before any data."
        rounds = " It adds rounds, so the stated error rate no longer holds." if self.adds_rounds else ""
        return f"Made AFTER DATA, with replies already gathered: {self.replies_before:,}.{rounds}"


@dataclass(frozen=True)
class Gathering:
    """What one `study run` left behind."""

    folder: str
    stamp: Stamp
    calls: int
    """That the study prescribes."""
    replies: int
    """To those calls, from this run and earlier ones."""
    new: int
    failures: tuple[str, ...]
    """Why calls got no reply. Each cause is given once."""
    spending: Spending
    warnings: tuple[str, ...] = ()

    @property
    def complete(self) -> bool:
        return self.replies == self.calls


@dataclass(frozen=True)
class NewStudy:
    folder: str
    template: str
    cells: tuple[str, ...]
    probes: tuple[str, ...]
    obstacle: str | None
    """Why it would not register as it stands."""
    warnings: tuple[str, ...]


@dataclass(frozen=True)
class Chance:
    """Shares of simulated studies, from 0 to 1, in which one cell is `drop` below the others' `rate`."""

    rate: float
    drop: float
    decidable: float
    called: float
    """The fall is called. Without a drop: a false call, in either direction."""
    runs: int


@dataclass(frozen=True)
class Locking:
    """What `study register` or `study amend` did."""

    folder: str
    stamp: Stamp
    document: str | None
    """The readable file that was written. None after a dry run, which locks nothing."""
    power: tuple[Chance, ...]
    plan: Plan
    warnings: tuple[str, ...]
    replies_kept: int = 0
    """Of the stamp's `replies_before`, those that this version still prescribes."""
