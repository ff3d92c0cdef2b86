"""What a model is asked, in a fresh context."""

from dataclasses import dataclass


@dataclass(frozen=True)
class PileText:
    """One instruction file, as it stands in one variant of the pile."""

    path: str
    """Where the agent finds it: relative to the project if it lies inside it."""
    source: str
    """The whole file."""
    text: str
    """What an agent passes on to the model: no front matter, say."""


Variant = tuple[PileText, ...]
"""All the instructions that must reach the model, in order. Nothing else may. Empty for the no-pile arm."""


@dataclass(frozen=True)
class Task:
    """Lets an agent use its tools in a copy of the project."""

    check: str | None = None
    """A shell command that is run in the copy afterwards."""


@dataclass(frozen=True)
class Request:
    pile: Variant
    ask: str
    draw: str = ""
    """Names the sample. Requests that differ only here get independent replies."""
    system: str = ""
    """Added to the system prompt."""
    answers: int = 1
    """How many probes `ask` holds. The reply may be that many times `max_tokens` long."""
    task: Task | None = None
    reused: bool = True
    """Whether this pile will be sent again, so that caching it pays. It does not change the reply."""
    seed: int = 0
    """Set by the scheduler, for a model that draws its own random numbers."""
