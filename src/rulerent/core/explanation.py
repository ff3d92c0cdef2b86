"""What would happen to one tool call, and why."""

from dataclasses import dataclass

from rulerent.core.finding import Place
from rulerent.core.ruling import Ruling


@dataclass(frozen=True)
class Firing:
    """A hook that the agent would run for the call."""

    event: str
    kind: str
    place: Place
    """The text is its command."""
    is_async: bool
    doubt: str | None = None
    """What it depends on whether the hook runs, as a clause."""

    @property
    def can_block(self) -> bool:
        return self.event != "PostToolUse" and not self.is_async


@dataclass(frozen=True)
class Explanation:
    agent: str
    version: str | None
    """The version of the agent that the model matches. None for an agent that is not modelled."""
    ruling: Ruling
    hooks: tuple[Firing, ...] = ()
    warnings: tuple[str, ...] = ()
