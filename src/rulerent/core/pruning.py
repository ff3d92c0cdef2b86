"""What `prune` returns."""

from dataclasses import dataclass
from typing import Literal

from rulerent.core.plan import Spending

Ground = Literal["proven", "model-default", "redundant", "ignored", "broken"]
INCLUDABLE: tuple[Ground, ...] = ("model-default", "redundant", "ignored", "broken")


@dataclass(frozen=True)
class Removal:
    id: str
    policy: str | None
    """None for prose, and for an entry that no policy covers."""
    file: str
    line: int
    end_line: int
    text: str
    ground: Ground
    evidence: str
    """One line, without a full stop."""


@dataclass(frozen=True)
class Spared:
    removal: Removal
    why: str


@dataclass(frozen=True)
class PrunedFile:
    path: str
    tokens: int
    """Estimated, of the text that goes."""
    readers: tuple[str, ...]
    """The agents that read it."""
    always_loaded: bool


@dataclass(frozen=True)
class Pruning:
    diff: bytes
    """In the encoding of each file. Empty if nothing can go."""
    removed: tuple[Removal, ...]
    files: tuple[PrunedFile, ...]
    put_back: tuple[Spared, ...]
    """The test of the whole cut failed with these, or stayed undecided."""
    held_back: tuple[Spared, ...]
    """They were asked for, but the evidence is not enough."""
    offered: tuple[Removal, ...]
    """What `include` would add, before any test."""
    cases: int
    """Those on which the whole cut was tested."""
    probed: int
    """The prose rules whose probes were shown no worse."""
    model: str | None
    spending: Spending | None
    warnings: tuple[str, ...]

    @property
    def complete(self) -> bool:
        return self.spending is None or self.spending.cap is None

    @property
    def tokens_saved(self) -> int:
        """On every call."""
        return sum(file.tokens for file in self.files if file.always_loaded)
