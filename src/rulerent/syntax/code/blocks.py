"""What the blocks of a program decide themselves, and which only hold rules."""

from bisect import bisect_left
from collections.abc import Callable, Iterator
from functools import cache
from itertools import chain

from tree_sitter import Node

from rulerent.syntax.code import nodes
from rulerent.syntax.code.flow import Flow
from rulerent.syntax.code.nodes import field
from rulerent.syntax.code.usage import as_addition
from rulerent.syntax.effect import Effect, combined
from rulerent.syntax.site import Coverage, Site
from rulerent.syntax.trees import children, span, text


class Blocks:
    """`holders` are the variables and functions known to hold rules; `known` are those rules."""

    def __init__(self, flow: Flow, known: list[Site], holders: set[str]) -> None:
        self._flow = flow
        self.taken = Coverage(flow.root.end_byte, known)
        # Each early exit asks about all that follows it.
        self._span, self._children = cache(span), cache(children)
        self._mentions: Callable[[Node], bool] = cache(lambda node: flow.mentions([node], holders))

    def holds(self, node: Node) -> bool:
        return self.taken.touches(self._span(node)) or self._mentions(node)

    def effect(self, body: list[Node], other: Node | None = None) -> Effect | None:
        """`other` is the `else` block, which speaks for a body that does nothing."""
        effect = combined(list(self._own_effects(body)))
        if effect is None and other and not any(map(self.holds, body)):
            opposite = combined(list(self._own_effects([other])))
            if opposite and not opposite.skips:
                return Effect(opposite.direction.opposite, skips=True)
        return None if effect and effect.skips and any(map(self.holds, body)) else effect

    def stands_before_rules(self, branch: Node) -> bool:
        later = chain(branch.children_by_field_name("alternative"), self._following(branch))
        return any(self.holds(one) and "__name__" not in text(one) for one in later)

    def _following(self, node: Node) -> Iterator[Node]:
        """The statements after it, to the end of its function."""
        while (parent := node.parent) and parent.type not in nodes.FUNCTIONS:
            siblings = self._children(parent)
            later = siblings[bisect_left(siblings, node.end_byte, key=lambda one: one.start_byte) :]
            yield from (one for one in later if one.type not in nodes.FUNCTIONS)
            node = parent

    def _own_effects(self, statements: list[Node]) -> Iterator[Effect]:
        """What a block decides itself, and does not leave to the rules within it."""
        waiting = list(statements)
        while waiting:
            statement = waiting.pop()
            if statement.type in nodes.LOOPS or statement.type in nodes.FUNCTIONS:
                continue
            if effect := self._flow.effects.of(statement):
                if not self._passes_on(statement, effect):
                    yield effect
            elif not statement.type.startswith(("expression", "except", "catch")):
                inner = children(statement)
                is_arm = statement.type in ("case_clause", "switch_case")
                test = inner[0] if is_arm else field(statement, "condition")
                is_rule = test and self.holds(test)
                waiting += statement.children_by_field_name("alternative") if is_rule else inner

    def _passes_on(self, statement: Node, effect: Effect) -> bool:
        """Whether what a statement does comes from other rules."""
        if self.taken.touches(span(statement)):
            return True
        # A list of findings may hold the results of other rules, but what is added here is this block's own.
        additions = filter(None, map(as_addition, children(statement)))
        said = next((addition.added for addition in additions), statement)
        return not effect.named and self.holds(said)
