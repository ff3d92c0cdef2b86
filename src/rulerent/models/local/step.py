"""One pass through the network: tokens from any branches of the tree, each seeing only its own past."""

from collections import OrderedDict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from rulerent.models.local.sampling import Logits
from rulerent.models.local.tree import Node

_MOST_TOKENS = 256
"""In one pass. More are no faster, and their activations take memory."""


@dataclass(frozen=True)
class Step:
    tokens: list[int]
    positions: list[int]
    writes: list[int]
    """The slot for each token's keys and values."""
    reads: list[int]
    """The slots that any of the tokens sees, those in `writes` included."""
    sees: NDArray[np.bool_]
    """A row for each token, and a column for each of `reads`."""
    asked: list[int]
    """The rows whose logits are wanted."""


class Network(Protocol):
    def reserve(self, slots: int) -> None:
        """Makes room for the keys and values of this many tokens. What was there is lost."""

    def run(self, step: Step) -> Logits:
        """A row for each of `step.asked`."""


class Slots:
    """Whose keys and values the network holds. Those unused for longest give way, and are computed again."""

    def __init__(self, count: int) -> None:
        self.count = count
        self._held: OrderedDict[Node, int] = OrderedDict()

    def step_towards(self, wanted: Iterable[Node]) -> tuple[Step, list[Node]]:
        """As much of the work for `wanted` as fits, in order; and the nodes whose logits it gives."""
        seen: dict[Node, int] = {}
        new: dict[Node, list[int]] = {}
        asked: list[Node] = []
        for node in wanted:
            path = node.path()
            if len(seen) + sum(part not in seen for part in path) > self.count:
                break
            if not self._add(path, seen, new):
                break
            asked.append(node)
        self._hold(seen)
        sees = np.zeros((len(new), len(seen)), np.bool_)
        for row, columns in enumerate(new.values()):
            sees[row, columns] = True
        rows = {node: row for row, node in enumerate(new)}
        step = Step(
            tokens=[node.token for node in new],
            positions=[len(columns) - 1 for columns in new.values()],
            writes=[self._held[node] for node in new],
            reads=[self._held[node] for node in seen],
            sees=sees,
            asked=[rows[node] for node in asked],
        )
        return step, asked

    def _add(self, path: list[Node], seen: dict[Node, int], new: dict[Node, list[int]]) -> bool:
        """Gives each node a column in `seen`, and each one to compute its past in `new`. False when full."""
        columns: list[int] = []
        for node in path:
            is_new = node not in new and (node not in self._held or node is path[-1])
            if is_new and len(new) == _MOST_TOKENS:
                return False
            columns.append(seen.setdefault(node, len(seen)))
            if is_new:
                new[node] = columns.copy()
        return True

    def _hold(self, nodes: dict[Node, int]) -> None:
        # Backwards, so that the end of a text gives way before its start, which more texts share.
        for node in reversed(nodes):
            if node in self._held:
                self._held.move_to_end(node)
        for node in reversed(nodes):
            if node not in self._held:
                is_full = len(self._held) == self.count
                self._held[node] = self._held.popitem(last=False)[1] if is_full else len(self._held)
