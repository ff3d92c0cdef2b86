"""What an agent's permission rules say to one tool call."""

from dataclasses import dataclass
from typing import Literal

from rulerent.core.finding import Place


@dataclass(frozen=True)
class Ruling:
    decision: Literal["allow", "ask", "deny", "unknown"]
    why: str
    rules: tuple[Place, ...] = ()
    """The entries that decide it. Empty where the agent's own default does."""
    sandboxed: bool = False
    """Codex only: no rule covers the call, and it runs inside the sandbox."""
    startup_error: str | None = None
    """Codex only: why it would refuse to start with these rules."""
