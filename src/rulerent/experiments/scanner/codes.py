"""Which rules each of a few runs removes, so that every rule is once gone while any other one stays."""

import random
from collections.abc import Sequence
from itertools import combinations, count
from math import comb
from typing import TypeVar

T = TypeVar("T")


def separating_runs(items: Sequence[T]) -> list[list[T]]:
    """Each item is in its own half of the runs, and no half holds another (a Sperner family).

    Nine runs serve 126 items, and thirteen serve 1,716.
    """
    size = next(size for size in count(2) if comb(size, size // 2) >= len(items))
    halves = list(combinations(range(size), size // 2))
    random.Random(size).shuffle(halves)
    return [[item for item, half in zip(items, halves, strict=False) if run in half] for run in range(size)]
