"""The record of a study: when it was locked, and how it was changed since."""

from dataclasses import dataclass

from rulerent.core.plan import Spending


@dataclass(frozen=True)
class Difference:
    """One value that is not as it was locked."""

    key: str
    """The way to it in study.toml, by name where a table has one: `probe.add-dependency.pass_if`."""
    before: str | None
    after: str | None
    """Either is JSON, or None where there is no such key."""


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
