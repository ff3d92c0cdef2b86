"""Every text that the model has read or written, as a tree of tokens."""

from collections.abc import Iterable

from rulerent.models.local.sampling import Choices


class Node:
    """A token, after all those on the way to it."""

    __slots__ = ("children", "choices", "parent", "token")

    def __init__(self, token: int = -1, parent: "Node | None" = None) -> None:
        self.token, self.parent = token, parent
        self.children: dict[int, Node] = {}
        self.choices: Choices | None = None
        """What may follow. It is the distribution that is remembered, never a draw from it."""

    def path(self) -> list["Node"]:
        """From the first token to this one."""
        nodes, node = [], self
        while node.parent is not None:
            nodes.append(node)
            node = node.parent
        return nodes[::-1]


class Tree:
    def __init__(self) -> None:
        self.root = Node()
        self.size = 0
        """In bytes, roughly."""

    def after(self, node: Node, tokens: Iterable[int]) -> Node:
        for token in tokens:
            if token not in node.children:
                node.children[token] = Node(token, node)
                self.size += 400
            node = node.children[token]
        return node

    def remember(self, node: Node, choices: Choices) -> None:
        node.choices = choices
        self.size += 400 + choices.tokens.nbytes + choices.edges.nbytes
