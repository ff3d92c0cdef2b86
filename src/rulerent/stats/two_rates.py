"""Wald's sequential test between two pass rates."""

import math
from typing import NamedTuple


class TwoRates(NamedTuple):
    low: float
    high: float
    """Both lie strictly between 0 and 1."""

    def is_high(self, passed: int, failed: int, odds: float) -> bool | None:
        """None until the outcomes are `odds` times as likely under one rate as under the other."""
        ratio = passed * math.log(self.high / self.low) + failed * math.log((1 - self.high) / (1 - self.low))
        return ratio > 0 if abs(ratio) >= math.log(odds) else None

    def fewest_trials(self, passed: int, failed: int, odds: float) -> int:
        """How many more it takes at the very least to tell."""
        more = 1
        while self.is_high(passed + more, failed, odds) is self.is_high(passed, failed + more, odds) is None:
            more += 1
        return more
