"""A treemap of rules: one column for each status, and one tile for each rule."""

from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from rulerent.core.overview import Entry, EntryStatus

_WIDTH, _HEIGHT = 1200, 130
"""The shape in which the tiles come out squarest."""
_MOST_TILES = 120


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float


class Tile(NamedTuple):
    status: EntryStatus
    entries: Sequence[Entry]
    """The lightest rules of a status share one tile."""
    tokens: int
    box: Box
    """In percent."""


def token_map(entries: Sequence[Entry]) -> Iterator[Tile]:
    weighty = sorted((entry for entry in entries if entry.tokens), key=lambda entry: -entry.tokens)
    total, left = sum(entry.tokens for entry in weighty), 0.0
    for status in EntryStatus:
        alike = [entry for entry in weighty if entry.status is status]
        if not alike:
            continue
        groups = [*([entry] for entry in alike[:_MOST_TILES]), *filter(None, [alike[_MOST_TILES:]])]
        weights = [sum(entry.tokens for entry in group) for group in groups]
        column = Box(left, 0, _WIDTH * sum(weights) / total, _HEIGHT)
        left += column.width
        for group, weight, box in zip(groups, weights, _squarified(weights, column), strict=True):
            shares = (100 * side / whole for side, whole in zip(box, (_WIDTH, _HEIGHT) * 2, strict=True))
            yield Tile(status, group, weight, Box(*(round(share, 3) for share in shares)))


def _squarified(weights: Sequence[int], box: Box) -> Iterator[Box]:
    """Lays strips along the shorter side, each with as many tiles as keeps them squarest."""
    scale = box.width * box.height / sum(weights)
    areas = [weight * scale for weight in weights]
    while areas:
        side = min(box.width, box.height)
        taken = 1
        while taken < len(areas) and _worst(areas[: taken + 1], side) <= _worst(areas[:taken], side):
            taken += 1
        strip, areas = areas[:taken], areas[taken:]
        depth = sum(strip) / side
        lengths = [area / depth for area in strip]
        places = zip(accumulate(lengths, initial=0.0), lengths, strict=False)
        if box.width >= box.height:
            yield from (Box(box.x, box.y + at, depth, length) for at, length in places)
            box = Box(box.x + depth, box.y, box.width - depth, box.height)
        else:
            yield from (Box(box.x + at, box.y, length, depth) for at, length in places)
            box = Box(box.x, box.y + depth, box.width, box.height - depth)


def _worst(strip: Sequence[float], side: float) -> float:
    square = (sum(strip) / side) ** 2
    return max(max(strip) / square, square / min(strip))
