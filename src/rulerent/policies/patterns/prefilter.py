"""Rules out texts that a pattern cannot match. It never says that one does."""

from collections.abc import Sequence

import numpy as np

from rulerent.policies.patterns.haystack import Anchors, Haystack
from rulerent.policies.patterns.needles import needs_of
from rulerent.policies.patterns.outline import outline
from rulerent.policies.patterns.sieve import Sieve
from rulerent.project.pattern_lists.entry import Regex

WORTH_SIFTING = 4_000
"""Trying a pattern on this many texts takes about as long as compiling it for Hyperscan."""


class Prefilter:
    def __init__(self, regexes: Sequence[Regex], dialect: str, texts: int) -> None:
        """`texts` is how many will come in all."""
        self._outlines = [outline(regex, dialect) for regex in regexes]
        self._needs = list(map(needs_of, self._outlines))
        self._texts = texts
        self._anchors: Anchors | None = None
        self._sieve: Sieve | None = None

    def candidates(self, texts: Sequence[str]) -> list[bytes]:
        """For each pattern, the texts that it may match, as a job's `places`."""
        if self._anchors is None:
            self._anchors = Anchors({one for needs in self._needs for each in needs for one in each}, texts)
        haystack = Haystack(texts, self._anchors)
        found = [haystack.meeting(needs) for needs in self._needs]
        if self._sieve is None:
            many = WORTH_SIFTING * len(texts) / self._texts
            self._sieve = Sieve({at: self._outlines[at] for at, one in enumerate(found) if len(one) >= many})
        for at, places in self._sieve.passing(texts).items():
            found[at] = np.intersect1d(found[at], np.array(places, np.uint32), assume_unique=True)
        return [places.tobytes() for places in found]
