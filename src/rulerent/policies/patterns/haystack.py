"""Finds many needles in many texts at once."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from rulerent.policies.patterns.needles import GOOD_LENGTH, STRANGE, Needles, folded

Places = NDArray[np.uint32]
"""Indexes of texts, in order."""

_NOWHERE: Places = np.zeros(0, np.uint32)
_TRIGRAMS = 1 << 21
_LONGEST_CHECKED = 24
_SAMPLE = 1 << 18


class Anchors:
    """A needle is looked for where its rarest three characters stand. Any three would do."""

    def __init__(self, needles: Iterable[str], sample: Sequence[str]) -> None:
        self.needles = [one for one in needles if len(one) >= GOOD_LENGTH]
        step = sum(map(len, sample)) // _SAMPLE + 1
        counts = np.bincount(_trigrams(_row(sample[::step])), minlength=_TRIGRAMS)
        table = np.array(self.needles, f"S{_LONGEST_CHECKED}").view(np.uint8).reshape(-1, _LONGEST_CHECKED)
        codes = _trigrams(table)
        lengths = np.fromiter(map(len, self.needles), np.int64)
        is_inside = np.arange(codes.shape[1]) + GOOD_LENGTH <= lengths[:, None]
        self.offsets = np.where(is_inside, counts[codes], counts.max() + 1).argmin(axis=1)
        self.codes = codes[np.arange(len(codes)), self.offsets]
        self.is_anchor = np.zeros(_TRIGRAMS, bool)
        self.is_anchor[self.codes] = True


class Haystack:
    """The texts in one row."""

    def __init__(self, texts: Sequence[str], anchors: Anchors) -> None:
        self._size, self._bytes = len(texts), _row(texts)
        self._ends = np.cumsum(np.fromiter(map(len, texts), np.int64, len(texts)) + 1)
        codes = _trigrams(self._bytes)
        found = np.flatnonzero(anchors.is_anchor.take(codes))
        # Each as one number, since sorting is several times quicker than finding the order.
        pairs = np.sort(codes[found].astype(np.int64) << 32 | found)
        self._positions = pairs & 0xFFFFFFFF
        firsts, lasts = (np.searchsorted(pairs >> 32, anchors.codes, side) for side in ("left", "right"))
        spots = zip(firsts.tolist(), lasts.tolist(), anchors.offsets.tolist(), strict=True)
        self._spots = dict(zip(anchors.needles, spots, strict=True))
        self._found: dict[str, Places] = {}

    def meeting(self, needs: Sequence[Needles]) -> Places:
        """The texts that meet each need, and perhaps some more."""
        if not needs:
            return np.arange(self._size, dtype=np.uint32)
        places = _union(map(self._holding, needs[0]))
        for needles in needs[1:]:
            if len(places):
                places = np.intersect1d(places, _union(map(self._holding, needles)), assume_unique=True)
        return _union((places, self._holding(STRANGE)))

    def _holding(self, needle: str) -> Places:
        if needle not in self._found:
            self._found[needle] = self._search(needle)
        return self._found[needle]

    def _search(self, needle: str) -> Places:
        content = needle.encode()[:_LONGEST_CHECKED]
        if needle in self._spots:
            first, last, offset = self._spots[needle]
            starts = self._positions[first:last] - offset
        else:
            firsts, lasts = self._bytes[:-1], self._bytes[len(content) - 1 :][: len(self._bytes) - 1]
            starts = np.flatnonzero((firsts == content[0]) & (lasts == content[-1]))
        if not len(starts):
            return _NOWHERE
        size = int(self._ends[-1])
        if starts[0] < 0 or starts[-1] >= size:
            starts = starts[(starts >= 0) & (starts < size)]
        # Each place seen as the start of one item of the needle's size.
        items = np.ndarray(size, f"S{len(content)}", self._bytes, strides=(1,))
        starts = starts[items[starts] == content]
        if not len(starts):
            return _NOWHERE
        return _distinct(self._ends.searchsorted(starts, "right").astype(np.uint32))


def _row(texts: Sequence[str]) -> NDArray[np.uint8]:
    return np.frombuffer("\0".join([*map(folded, texts), "\0" * _LONGEST_CHECKED]).encode(), np.uint8)


def _trigrams(content: NDArray[np.uint8]) -> NDArray[np.uint32]:
    codes = content[..., :-2].astype(np.uint32)
    for following in (content[..., 1:-1], content[..., 2:]):
        codes <<= 7
        codes |= following
    return codes


def _distinct(ordered: Places) -> Places:
    is_new = np.ones(len(ordered), bool)
    is_new[1:] = ordered[1:] != ordered[:-1]
    return ordered[is_new]


def _union(each: Iterable[Places]) -> Places:
    filled = [places for places in each if len(places)]
    if len(filled) > 1:
        return _distinct(np.sort(np.concatenate(filled), kind="stable"))
    return filled[0] if filled else _NOWHERE
