"""Lets rulerent's own code read a tree in which links that lead nowhere stand in for most folders."""

import itertools
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Protocol, TypeVar

from rulerent.workspace.files import was_used

T = TypeVar("T")

_ROUNDS_BY_LEVEL = 6


class Growing(Protocol):
    folder: Path
    deferred: frozenset[str]

    def open(self, folders: Iterable[str], whole: bool) -> None:
        """Puts these folders in the place of their links: one level of each, or all."""


def in_full(tree: Growing, work: Callable[[], T]) -> T:
    """What `work` gives, or raises, once it follows no stand-in. It must not pass over links."""

    def followed() -> list[str]:
        return [folder for folder in tree.deferred if was_used(f"{tree.folder}/{folder}")]

    rounds = itertools.count(1)
    while True:
        try:
            result = work()
        except Exception:
            if not followed():
                raise
        if not (folders := followed()):
            return result
        tree.open(folders, whole=next(rounds) > _ROUNDS_BY_LEVEL)
