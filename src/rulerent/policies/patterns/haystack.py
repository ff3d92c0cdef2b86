"""Finds many needles in many texts at once."""

from collections.abc import Iterable, Sequence
from functools import cache, reduce

import numpy as np
from numpy.typing import NDArray

from rulerent.policies.patterns.needles import GOOD_LENGTH, STRANGE, Needles, folded

Places = NDArray[np.uint32]
"""Indexes of texts, in order."""

_TRIGRAMS = 1 << 21
_LONGEST_CHECKED = 24
_SAMPLE = 1 << 18


class Haystack:
    """The texts in one row. A needle is looked for where its rarest three characters stand."""

    def __init__(self, texts: Sequence[str], needles: Iterable[str]) -> None:
        self._size = len(texts)
        joined = "\0".join([*map(folded, texts), "\0" * _LONGEST_CHECKED])
        self._bytes = np.frombuffer(joined.encode(), np.uint8)
        self._ends = np.cumsum(np.fromiter(map(len, texts), np.int64, len(texts)) + 1)
        codes = _trigrams(self._bytes)
        counts = np.bincount(codes[:: len(codes) // _SAMPLE + 1], minlength=_TRIGRAMS)
        self._anchors = {one: _rarest(one, counts) for one in needles if len(one) >= GOOD_LENGTH}
        wanted = np.zeros(_TRIGRAMS, bool)
        wanted[[code for _, code in self._anchors.values()]] = True
        found = np.flatnonzero(wanted[codes])
        self._positions = found[np.argsort(codes[found], kind="stable")]
        self._codes = codes[self._positions]
        self._holding = cache(self._search)

    def meeting(self, needs: Sequence[Needles]) -> Places:
        """The texts that `may_match`, and perhaps some more."""
        if not needs:
            return np.arange(self._size, dtype=np.uint32)
        each = (reduce(_union, map(self._holding, needles)) for needles in needs)
        return _union(reduce(_intersection, each), self._holding(STRANGE))

    def _search(self, needle: str) -> Places:
        content = needle.encode()[:_LONGEST_CHECKED]
        if needle in self._anchors:
            offset, code = self._anchors[needle]
            first, last = np.searchsorted(self._codes, np.array([code, code + 1], np.uint32))
            starts = self._positions[first:last] - offset
        else:
            starts = np.flatnonzero(self._bytes == content[0])
        starts = starts[(starts >= 0) & (starts < self._ends[-1])]
        # Each place seen as the start of one item of the needle's size.
        items = np.ndarray(int(self._ends[-1]), f"S{len(content)}", self._bytes, strides=(1,))
        starts = starts[items[starts] == content]
        return _distinct(np.searchsorted(self._ends, starts, side="right").astype(np.uint32))


def _trigrams(content: NDArray[np.uint8]) -> NDArray[np.uint32]:
    codes = content[:-2].astype(np.uint32)
    for following in (content[1:-1], content[2:]):
        codes <<= 7
        codes |= following
    return codes


def _rarest(needle: str, counts: NDArray[np.intp]) -> tuple[int, int]:
    """The offset and the code of a trigram."""
    codes = _trigrams(np.frombuffer(needle.encode()[:_LONGEST_CHECKED], np.uint8))
    offset = int(counts[codes].argmin())
    return offset, int(codes[offset])


def _distinct(ordered: Places) -> Places:
    return ordered[np.append(True, ordered[1:] != ordered[:-1])] if len(ordered) else ordered


def _union(one: Places, other: Places) -> Places:
    return _distinct(np.sort(np.concatenate((one, other)), kind="stable")) if len(other) else one


def _intersection(one: Places, other: Places) -> Places:
    return np.intersect1d(one, other, assume_unique=True)
