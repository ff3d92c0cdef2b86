"""What the blocks of a script decide themselves, and which only hold rules."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from functools import cache

from tree_sitter import Node

from rulerent.core.rule import Span
from rulerent.syntax.effect import Effect, combined
from rulerent.syntax.shell import nodes
from rulerent.syntax.shell.script import Script
from rulerent.syntax.shell.terms import Term
from rulerent.syntax.site import Coverage, Site
from rulerent.syntax.trees import children, extent, span, walk

_LOOPS = ("for_statement", "while_statement", "c_style_for_statement", "function_definition")


class Blocks:
    """`holders` names the variables and functions known to hold rules; `known` are those rules."""

    def __init__(self, script: Script, known: list[Site], holders: set[str]) -> None:
        self._script, self._holders = script, holders
        self.clauses = {clause.node.id: clause for clause in script.clauses}
        self.taken = Coverage(len(script.source), known)
        # Each early exit asks about all that follows it.
        self._span = cache(span)
        self._is_user: Callable[[Node], bool] = cache(lambda part: self._mentions(walk(part)))

    def holds(self, parts: list[Node]) -> bool:
        return any(self.taken.touches(self._span(part)) or self._is_user(part) for part in parts)

    def term_holds(self, term: Term) -> bool:
        if term.in_brackets and self._holders.intersection(nodes.expanded_in(self._script.text(term.span))):
            return True
        inside = (node for node in term.link.walk() if term.span.holds(extent(node)))
        return self.taken.touches(term.span) or self._mentions(
            inside if term.in_brackets else term.link.walk()
        )

    def effect(self, body: list[Node], otherwise: list[Node] | None = None) -> Effect | None:
        """The `else` block speaks for a body that does nothing."""
        effect = combined(list(self._own_effects(body)))
        if effect is None and otherwise and not self.holds(body):
            other = self.effect(otherwise)
            return Effect(other.direction.opposite, skips=True) if other and not other.skips else None
        return None if effect and effect.skips and self.holds(body) else effect

    def stands_before_rules(self, node: Node, after: int) -> bool:
        statements = self._script.statements_in(nodes.enclosing_function(node))
        later = statements[bisect_left(statements, after, key=lambda one: one.start_byte) :]
        return self.holds([*(child for child in node.children if child.type == "elif_clause"), *later])

    def stands_before_verdict(self, node: Node) -> bool:
        """Whether whatever gets past a statement is flagged."""
        later = [one for one in children(node.parent) if one.start_byte >= node.end_byte]
        plain = (
            part
            for one in later
            if one.id not in self.clauses
            for link in nodes.chain(one)
            for part in link.parts
        )
        return any((effect := self._script.effects.of(part)) and effect.direction.flags for part in plain)

    def _mentions(self, inner: Iterable[Node]) -> bool:
        return any(self._holders.intersection(nodes.names_used(node)) for node in inner)

    def _own_effects(self, body: list[Node]) -> Iterator[Effect]:
        """What a block decides itself, and does not leave to the rules within it."""
        for node in body:
            if clause := self.clauses.get(node.id):
                if not any(map(self.term_holds, clause.terms)):
                    yield from self._own_effects(clause.body)
                if node.type == "if_statement":
                    yield from self._own_effects(
                        [one for one in node.children if one.type.endswith("_clause")]
                    )
                elif node.type != "elif_clause":
                    yield from self._own_effects(clause.otherwise)
            elif effect := self._script.effects.of(node):
                if nodes.command_name(node) not in self._holders and not self.taken.touches(span(node)):
                    yield effect
            elif node.type not in (*_LOOPS, "command") and not self._is_rule_arm(node):
                yield from self._own_effects(children(node))

    def _is_rule_arm(self, node: Node) -> bool:
        return node.type == "case_item" and self.taken.touches(Span(node.start_byte, node.start_byte + 1))
