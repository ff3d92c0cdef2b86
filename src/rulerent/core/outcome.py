"""What one trial gave."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Literal


class Decision(StrEnum):
    """A policy's answer to a case, weakest first."""

    NOTHING = "nothing"
    ALLOW = "allow"
    ASK = "ask"
    DENY = "deny"

    @property
    def flags(self) -> bool:
        return self in _FLAGGING


_FLAGGING = frozenset((Decision.ASK, Decision.DENY))


Failure = Literal["no-parse", "crash", "timeout", "flaky", "model-error", "indeterminate"]

FORKED = "forked"


@dataclass(frozen=True)
class Scored:
    """The policy answered."""

    decision: Decision
    output: str = ""
    """All that it printed, with placeholders masked and what differs between runs made equal."""
    complaints: tuple[str, ...] = ()
    """Errors from grep about its pattern, which the policy went on from."""
    marks: frozenset[str] = frozenset()
    """The watched places that the run went through."""
    start: str = field(default="", compare=False, repr=False)
    """Of a trial that was allowed to run warm: FORKED, or why it took a plain process."""


@dataclass(frozen=True)
class Unscored:
    """The measurement failed. It holds no decision, so it cannot be counted by mistake."""

    reason: Failure
    detail: str
    start: str = field(default="", compare=False, repr=False)


Outcome = Scored | Unscored


def answer(outcome: Outcome) -> str:
    return outcome.decision if isinstance(outcome, Scored) else outcome.reason


@dataclass(frozen=True)
class Judged:
    """A probe's predicate resolved the reply."""

    passed: bool
    borderline: bool = False


Mark = Judged | Unscored
"""The outcome of a probe. INDETERMINATE is `Unscored("indeterminate", why)`."""
