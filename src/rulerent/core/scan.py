"""What a look at a project's agent config shows."""

from dataclasses import dataclass, field
from pathlib import Path

from rulerent.core.finding import Finding, Severity, by_severity
from rulerent.core.weight import Weight


@dataclass(frozen=True)
class Controls:
    """The rules of one agent that are enforced by a program."""

    entries: dict[str, int] = field(default_factory=dict)
    """How many permission entries there are, by the agent's own name for their decision."""
    hooks: int = 0
    own_guards: int = 0
    """The project's own hooks that stand where they could block."""
    findings: tuple[Finding, ...] = ()
    notes: tuple[str, ...] = ()
    logs: Path | None = None
    """The folder in which the agent has recorded its sessions."""


@dataclass(frozen=True)
class AgentScan:
    agent: str
    weight: Weight
    controls: Controls | None
    """None for an agent whose permissions and hooks are not modelled."""


@dataclass(frozen=True)
class NextStep:
    arguments: tuple[str, ...]
    purpose: str


@dataclass(frozen=True)
class Scan:
    agents: tuple[AgentScan, ...]
    findings: tuple[Finding, ...]
    """Errors first."""
    next_step: NextStep

    @property
    def summary(self) -> dict[Severity, int]:
        return by_severity(self.findings)
