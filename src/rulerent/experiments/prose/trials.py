"""What the procedure asks for, and who answers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from rulerent.core.outcome import Mark


@dataclass(frozen=True)
class Trial:
    """One call."""

    probes: tuple[str, ...]
    """Their ids. Several are asked together, numbered."""
    without: frozenset[str] | None
    """The ids of the rules that are taken out. None takes away the whole pile."""
    draw: str
    """Names the sample: a later run that asks for the same trial under this name gets the stored reply."""


Marks = tuple[Mark, ...] | None
"""A mark for each probe of a trial. None if a cap kept it from being asked; stored trials still come."""


class Examiner(Protocol):
    def marks(self, trials: Sequence[Trial], stage: str) -> list[Marks]:
        """Trials are started in this order, many at once. `stage` is for the progress bar."""

    def remembered(self, name: str, value: list[list[str]]) -> list[list[str]]:
        """The value that an earlier run of this pile and these probes gave under this name, else `value`.

        A choice that depends on scores is kept here, so that a changed predicate meets the stored replies.
        An empty value only looks, and is not kept.
        """
