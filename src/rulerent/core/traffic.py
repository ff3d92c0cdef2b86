"""The tool calls in an agent's logs, and what today's rules make of them."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, Literal

LoggedFate = Literal["ran", "denied", "blocked", "declined", "unknown"]
"""What the log says happened: `denied` by a permission, `blocked` by a hook, `declined` at a prompt."""


@dataclass(frozen=True)
class LoggedCall:
    id: str
    """The agent's own, which a resumed or forked session repeats."""
    agent: Literal["claude-code", "codex"]
    tool: str
    """As the agent's hooks see it, so Codex's shell is `Bash`."""
    input: Mapping[str, Any]
    cwd: str | None
    time: float | None
    branch: str | None = None
    session_cwd: str | None = None
    """Where the session was, if the call names another folder to run in."""
    fate: LoggedFate = "unknown"


@dataclass(frozen=True)
class Ending:
    """What became of a call that was logged earlier."""

    id: str
    fate: LoggedFate


@dataclass(frozen=True)
class DistinctCall:
    """All the calls that no rule could tell apart."""

    agent: str
    tool: str
    input: Mapping[str, Any]
    folder: str
    """Where it was made, from the project's root. Empty for a call from elsewhere."""
    branch: str | None
    count: int
    last: float | None
    fate: LoggedFate
    """That of the latest."""


@dataclass
class Reading:
    """How the logs were read."""

    files: int = 0
    lines: int = 0
    bad_lines: int = 0
    first_bad_line: str | None = None
    unproven: int = 0
    """Calls that a script holds, where the log does not show whether or with what they were made."""
    warnings: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Traffic:
    """The calls that are replayed."""

    by_agent: Mapping[str, int]
    by_fate: Mapping[str, int]
    distinct: int
    elsewhere: int
    """Left out, as they were not made in the project."""
    first: float | None
    last: float | None

    @property
    def calls(self) -> int:
        return sum(self.by_agent.values())


@dataclass
class RuleUse:
    id: str
    text: str
    file: str
    line: int
    effect: str | None = None
    """For a permission entry: allow, ask or deny."""
    decided: int = 0
    shared: int = 0
    """Calls on which it acts, but is not missed because another rule acts too."""
    failed: int = 0
    """Calls on which it might have acted, had the trial given an answer."""
    last: float | None = None
    doubt: str | None = None
    """Why it may have acted unseen."""

    @property
    def status(self) -> Literal["decided", "shared", "not-measured", "not-seen"]:
        if self.decided:
            return "decided"
        if self.shared:
            return "shared"
        return "not-measured" if self.doubt else "not-seen"

    def credit(self, call: DistinctCall, *, shared: bool = False) -> None:
        if shared:
            self.shared += call.count
        else:
            self.decided += call.count
        self.last = later(self.last, call.last)


@dataclass
class PolicyUse:
    name: str
    kind: Literal["permissions", "hook"]
    agent: str
    rules: list[RuleUse]
    decisions: Counter[str] = field(default_factory=Counter)
    undecided: Counter[str] = field(default_factory=Counter)
    """Calls with no answer, by reason: `unknown`, or how the trial failed."""


@dataclass(frozen=True)
class Prompt:
    """A call that no rule covers, so that the agent asks about it."""

    agent: str
    tool: str
    subject: str
    """Its command, path or address, with secrets masked."""
    count: int
    last: float | None


@dataclass(frozen=True)
class Drafted:
    file: str
    cases: int
    masked: int
    """The cases in which a secret was masked."""


@dataclass(frozen=True)
class Replay:
    reading: Reading
    traffic: Traffic
    policies: tuple[PolicyUse, ...]
    prompted: int
    prompts: tuple[Prompt, ...]
    """The most frequent."""
    trials: int
    draft: Drafted | None
    warnings: tuple[str, ...]


def later(one: float | None, other: float | None) -> float | None:
    return max((time for time in (one, other) if time is not None), default=None)


def iso_time(time: float | None) -> str | None:
    return None if time is None else datetime.fromtimestamp(time, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
