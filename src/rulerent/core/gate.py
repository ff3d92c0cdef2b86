"""How a project stands against its lock."""

from dataclasses import dataclass

from rulerent.core.lock import Lock


@dataclass(frozen=True)
class Breach:
    """One reason for the gate to fail."""

    code: str
    subject: str
    """The rule, case, policy, finding or agent that it is about."""
    file: str
    line: int
    problem: str
    remedy: str
    text: str = ""
    """The rule or the case's input."""
    can_loosen: bool = True
    """False for a failed measurement, which nothing records."""


@dataclass(frozen=True)
class GateResult:
    breaches: tuple[Breach, ...]
    loosened: tuple[Breach, ...]
    """Those that `--loosen` has accepted."""
    today: Lock
    """The project as it would be recorded."""
    recorded: Lock | None
    """The lock as it stood before."""
    recording: bool
    written: bool
    """False too where the lock already said the same."""
    notes: tuple[str, ...]
    warnings: tuple[str, ...]
    prefix: str
    """The project's folder within the repository, with a final slash; or nothing."""

    @property
    def passed(self) -> bool:
        return not self.breaches
