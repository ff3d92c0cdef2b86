"""Counts, for JSON and for people."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import TypeVar

T = TypeVar("T")


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def few(names: Sequence[str], most: int) -> str:
    """The first so many, and the number of the others."""
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")


def count_each(kinds: Iterable[T], values: Iterable[T]) -> dict[T, int]:
    """In the order of `kinds`, with those that never occur."""
    counts = Counter(values)
    return {kind: counts[kind] for kind in kinds}
