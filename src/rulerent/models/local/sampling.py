"""How the next token is drawn."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rulerent.core.errors import MeasurementError

Logits = NDArray[np.float32]


@dataclass(frozen=True)
class Choices:
    """The tokens that may come next, likeliest first."""

    tokens: NDArray[np.int32]
    edges: NDArray[np.float64]
    """Their cumulative probabilities. The last is 1."""

    def at(self, chance: float) -> int:
        """`chance` is uniform on [0, 1)."""
        return int(self.tokens[self.edges.searchsorted(chance, side="right")])


@dataclass(frozen=True)
class Sampling:
    temperature: float
    top_p: float

    def choices(self, logits: Logits) -> Choices:
        if not np.isfinite(logits.max()):
            message = "The model's output is not a number, so no result is given. Set `dtype` to float32."
            raise MeasurementError(message, slug="model-error")
        if self.temperature == 0:
            return Choices(np.array([logits.argmax()], np.int32), np.ones(1))
        order = np.argsort(-logits)
        sums = np.exp((logits[order].astype(np.float64) - logits.max()) / self.temperature).cumsum()
        kept = int(sums.searchsorted(self.top_p * sums[-1])) + 1
        return Choices(order[:kept].astype(np.int32), sums[:kept] / sums[kept - 1])
