"""Whether a study may call a difference between two cells. Scoring and simulated power both come here."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from rulerent.stats.contrast import Contrast, contrast
from rulerent.stats.grid import Grid, is_usable, rate
from rulerent.stats.spread import noise


@dataclass(frozen=True)
class Criterion:
    rule: Literal["spread", "interval"]
    alpha: float = 0.05
    comparisons: int = 1
    """All that the study makes, those on canaries too. The interval rule shares alpha among them."""
    packed: bool = True
    """Whether one call answers all the probes of a round."""

    @property
    def alpha_each(self) -> float:
        return self.alpha / max(self.comparisons, 1)


@dataclass(frozen=True)
class Ruling:
    sign: int
    """-1 if the other cell is called lower than the base, 1 if higher, 0 if no difference is called."""
    difference: float
    noise: float | None = None
    """Under the spread rule."""
    contrast: Contrast | None = None
    """Under the interval rule."""


def decide(criterion: Criterion, base: Grid, other: Grid, rest: Sequence[Grid] = ()) -> Ruling | None:
    """None if it is not decidable. `rest` are the study's other compared cells, whose spread counts too."""
    if not (is_usable(base) and is_usable(other)):
        return None
    if criterion.rule == "spread":
        largest = noise([base, other, *rest])
        if largest is None:
            return None
        difference = rate(other) - rate(base)
        return Ruling((difference > largest) - (-difference > largest), float(difference), float(largest))
    found = contrast(base, other, criterion.alpha_each, criterion.packed)
    if found is None:
        return None
    return Ruling((found.low > 0) - (found.high < 0), found.difference, contrast=found)
