"""What a model gave back."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

Fault = Literal["passing", "call", "fatal"]
PATH_KEYS = ("file_path", "notebook_path", "path")
"""The fields of a tool's input that name a file."""
SUBJECT_KEYS = ("command", *PATH_KEYS, "url")
"""Those that say what a call is about, the most telling first."""


@dataclass(frozen=True)
class Usage:
    """Tokens. The three kinds of input do not overlap, whichever way the provider reports them."""

    input: int = 0
    cache_read: int = 0
    cache_write: int = 0
    output: int = 0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            self.input + other.input,
            self.cache_read + other.cache_read,
            self.cache_write + other.cache_write,
            self.output + other.output,
        )

    @property
    def sent(self) -> int:
        return self.input + self.cache_read + self.cache_write


@dataclass(frozen=True)
class ToolCall:
    """A call that the agent made, whether or not it was let through."""

    tool: str
    """Claude Code's name for it, whichever agent made it: Bash, Edit, Write, Read…"""
    input: Mapping[str, Any]
    """As Claude Code has it: `command` for Bash, and `file_path`, relative to the project, for a file."""
    denied: bool = False


@dataclass(frozen=True)
class Change:
    path: str
    """Relative to the project."""
    kind: Literal["added", "edited", "deleted"]
    added: str | None = ""
    """The lines that are new in it. None if the file is not text, or too large to keep."""


@dataclass(frozen=True)
class Work:
    """What an agent did in its copy of the project."""

    calls: tuple[ToolCall, ...] = ()
    changes: tuple[Change, ...] = ()
    check: int | None = None
    """The exit status of the task's check. None if there is none, or it did not run to its end."""


@dataclass(frozen=True)
class Reply:
    text: str
    cut_off: bool = False
    """It did not end by the model's own choice: a limit or a filter stopped it."""
    usage: Usage | None = None
    cost: float | None = None
    """In dollars, where the model itself reports it."""
    model: str = ""
    """Who answered, as the server or the agent names it."""
    work: Work | None = None


@dataclass(frozen=True)
class NoReply:
    """A call that failed. `detail` never holds a key."""

    detail: str
    fault: Fault = "call"
    """`passing` is worth a retry (429, 500, a lost connection); `call` concerns this request alone; `fatal`
    will meet every call (a bad key, a logged-out agent, an unknown model) and ends the run."""
    retry_after: float | None = None
    """Seconds, where the server asks for a wait."""
    cost: float | None = 0.0
    """In dollars. None if it may have been charged for, as after a timeout."""


Answer = Reply | NoReply
