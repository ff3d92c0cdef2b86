"""What turns the tokens of prompts into the tokens of replies."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol


@dataclass(frozen=True)
class Prompt:
    tokens: tuple[int, ...]
    limit: int
    """The most tokens in the reply, the one that ends it included."""
    seed: int


class Engine(Protocol):
    def replies(self, prompts: Sequence[Prompt]) -> Iterator[tuple[int, list[int]]]:
        """Each prompt's index and reply, as soon as it reaches a stop token, which it keeps, or its limit."""
