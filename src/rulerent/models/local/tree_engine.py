"""Samples replies by walking the tree of tokens, and runs the network only where nobody has been before."""

from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, field
from random import Random

from rulerent.models.local.engine import Prompt
from rulerent.models.local.sampling import Sampling
from rulerent.models.local.step import Network, Slots
from rulerent.models.local.tree import Node, Tree

_LARGEST_TREE = 500_000_000
"""In bytes. Beyond it the tree starts afresh."""


@dataclass
class _Walk:
    """Each has its own random numbers, so two that share every node are still independent draws."""

    index: int
    prompt: Prompt
    node: Node
    random: Random
    reply: list[int] = field(default_factory=list)


class TreeEngine:
    def __init__(self, network: Network, sampling: Sampling, stops: Set[int], slots: int) -> None:
        self._network, self._sampling, self._stops = network, sampling, stops
        self._tree = Tree()
        self._reserve(slots)

    def replies(self, prompts: Sequence[Prompt]) -> Iterator[tuple[int, list[int]]]:
        longest = max((len(prompt.tokens) + prompt.limit for prompt in prompts), default=0)
        if longest > self._slots.count:
            self._reserve(longest + longest // 8)
        # Prompts that start alike go together, in case the slots cannot hold them all.
        order = sorted(enumerate(prompts), key=lambda pair: pair[1].tokens)
        walks = [
            _Walk(index, prompt, self._tree.after(self._tree.root, prompt.tokens), Random(prompt.seed))
            for index, prompt in order
        ]
        while walks:
            for walk in walks:
                self._advance(walk)
                if self._has_ended(walk):
                    yield walk.index, walk.reply
            walks = [walk for walk in walks if not self._has_ended(walk)]
            if self._tree.size > _LARGEST_TREE:
                self._replant(walks)
            if walks:
                self._learn(list(dict.fromkeys(walk.node for walk in walks)))

    def _advance(self, walk: _Walk) -> None:
        while walk.node.choices and not self._has_ended(walk):
            walk.reply.append(walk.node.choices.at(walk.random.random()))
            walk.node = self._tree.after(walk.node, walk.reply[-1:])

    def _has_ended(self, walk: _Walk) -> bool:
        return bool(walk.reply) and (walk.reply[-1] in self._stops or len(walk.reply) >= walk.prompt.limit)

    def _learn(self, wanted: list[Node]) -> None:
        step, asked = self._slots.step_towards(wanted)
        for node, logits in zip(asked, self._network.run(step), strict=True):
            self._tree.remember(node, self._sampling.choices(logits))

    def _reserve(self, slots: int) -> None:
        self._slots = Slots(slots)
        self._network.reserve(slots)

    def _replant(self, walks: list[_Walk]) -> None:
        self._tree, self._slots = Tree(), Slots(self._slots.count)
        for walk in walks:
            walk.node = self._tree.after(self._tree.root, (*walk.prompt.tokens, *walk.reply))
        # Only growth counts, or prompts that fill a tree by themselves would never be read to their end.
        self._tree.size = 0
