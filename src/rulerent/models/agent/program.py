"""What differs from one agent program to the next."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from rulerent.core.plan import ModelCard
from rulerent.core.reply import Answer
from rulerent.core.request import Request
from rulerent.models.agent.seat import Seat
from rulerent.workspace.process import Finished, Watch


@dataclass(frozen=True)
class Invocation:
    arguments: Sequence[str]
    environment: Mapping[str, str]
    """Added to the seat's."""
    prompt: str
    watch: Watch
    """Ends a call that would only retry in vain."""


class Program(Protocol):
    @property
    def command(self) -> str:
        """Its name on PATH."""

    @property
    def card(self) -> ModelCard: ...

    @property
    def settings(self) -> Mapping[Path, bytes]:
        """The project's settings files for it, which every copy gets."""

    @property
    def imposed(self) -> Mapping[str, str]:
        """The instructions that cannot be kept out of a call, by where they come from."""

    def choices(self, *, task: bool) -> object:
        """All that the user's config adds to a call, as JSON."""

    def most_cost(self, request: Request) -> float | None: ...

    def check(self) -> None:
        """Raises if no call could work."""

    def invocation(self, request: Request, seat: Seat) -> Invocation: ...

    def read(self, done: Finished, request: Request, seat: Seat) -> Answer:
        """A reply to a task has its tool calls, but no changes yet. `done` may have been cut short."""
