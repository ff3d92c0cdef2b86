"""A shell script as tests and what follows from them."""

import re
from collections import defaultdict
from functools import cached_property

from tree_sitter import Node

from rulerent.core.rule import Direction, Span
from rulerent.syntax.effect import Effect, combined
from rulerent.syntax.shell import nodes
from rulerent.syntax.shell.clauses import Clause, as_if, as_line
from rulerent.syntax.shell.effects import Effects
from rulerent.syntax.shell.grep import as_grep
from rulerent.syntax.shell.nodes import Link
from rulerent.syntax.shell.terms import Term
from rulerent.syntax.site import MARKS_VARIABLE
from rulerent.syntax.trees import ancestors, children, parse, span, text, walk

MARK = f'echo {{mark}} >>"${MARKS_VARIABLE}"'


class Script:
    def __init__(self, source: bytes) -> None:
        self.source = source
        self.root = parse("bash", source)
        self.nodes = list(walk(self.root))
        self.functions: dict[str, Node] = {}
        self.assigned: dict[str, list[Node]] = defaultdict(list)
        self.uses: dict[str, list[Node]] = defaultdict(list)
        self.calls: dict[str, list[Node]] = defaultdict(list)
        for node in self.nodes:
            name = text(node.child_by_field_name("name"))
            if node.type == "function_definition":
                self.functions[name] = node
            elif node.type == "variable_assignment" and (value := node.child_by_field_name("value")):
                self.assigned[name].append(value)
            elif node.type == "command":
                self.calls[name].append(node)
            for variable in nodes.names_read(node):
                self.uses[variable].append(node)
        # A script that reads stdin, or works through its arguments, has its input elsewhere than in `$1`.
        self.is_given_input = not re.search(rb"\$\(cat\)|/dev/stdin|\bjq |\bshift\b|\bgetopts\b", source)
        self.effects = Effects(source, self.functions, self.function_ways)
        self._followed: dict[int, set[Direction]] = {}
        self._ends: dict[int, tuple[Node, Node]] = {}
        self._tested: list[tuple[Term, Clause]] = []
        lines = (as_line(statement, self._is_action) for statement in nodes.statements(self.root))
        found = filter(None, [*map(as_if, self.nodes), *lines])
        self.clauses = sorted(found, key=lambda clause: clause.node.start_byte)
        self._tested = [(term, clause) for clause in reversed(self.clauses) for term in clause.terms]
        self._followed.clear()

    def text(self, place: Span) -> str:
        return self.source[place.start : place.end].decode(errors="replace")

    def ends_of(self, case: Node) -> tuple[Node, Node]:
        """The subject and the last arm of a `case`."""
        if case.id not in self._ends:
            parts = children(case)
            self._ends[case.id] = parts[0], parts[-1]
        return self._ends[case.id]

    def statements_in(self, function: Node | None) -> list[Node]:
        """Those of a function, or of the script's top, in file order."""
        return self._statements[function]

    @cached_property
    def _statements(self) -> dict[Node | None, list[Node]]:
        found = defaultdict(list)
        for statement in sorted(nodes.statements(self.root), key=lambda one: one.start_byte):
            if statement.type != "function_definition":
                found[nodes.enclosing_function(statement)].append(statement)
        return found

    def _is_action(self, link: Link) -> bool:
        if any(nodes.is_test(part) or as_grep(part) for part in link.parts):
            return False
        return any(
            self.effects.of(node) or nodes.command_name(node) in ("echo", "printf") for node in link.walk()
        )

    def reach(self, node: Node) -> set[Direction]:
        """The ways in which the decision is pushed when the test around `node` matches."""
        if node.id not in self._followed:
            self._followed[node.id] = set()
            self._followed[node.id] = self._climb(node)
        return self._followed[node.id]

    def reach_of_name(self, name: str) -> set[Direction]:
        return {way for use in self.uses[name] for way in self.reach(use)}

    def _climb(self, node: Node) -> set[Direction]:
        place = span(node)
        for term, clause in self._tested:
            if term.span.start <= place.start < term.span.end:
                ways = self._ways(clause.body)
                return {way.opposite for way in ways} if term.negated != clause.on_failure else ways
        inverted = False
        for outer in ancestors(node):
            if nodes.command_name(outer) in ("sed", "tr"):
                return {Direction.REWRITE}
            inverted ^= bool((grep := as_grep(outer)) and grep.inverted)
            if (
                outer.type == "case_item"
                and (body := nodes.between(outer, ")"))
                and place.end <= body[0].start_byte
            ):
                return self._ways(body)
            if outer.type == "variable_assignment":
                name = text(outer.child_by_field_name("name"))
                ways = (
                    {Direction.REWRITE}
                    if name in nodes.variables(outer) and text(node) != name and "${" + name in text(outer)
                    else self.reach_of_name(name)
                )
                return {way.opposite for way in ways} if inverted else ways
            if nodes.loops_over(outer, node):
                return self.reach_of_name(text(outer.child_by_field_name("variable")))
            if outer.type in ("do_group", "compound_statement", "if_statement"):
                break
        return set()

    def _ways(self, body: list[Node]) -> set[Direction]:
        # Each nested block speaks for itself: one may allow where its neighbour denies.
        blocks: dict[int, list[Effect]] = defaultdict(list)
        for node in (node for statement in body for node in walk(statement)):
            if effect := self.effects.of(node):
                block = next(
                    outer
                    for outer in ancestors(node)
                    if outer.type not in ("redirected_statement", "pipeline", "declaration_command")
                )
                blocks[block.id].append(effect)
        return {effect.direction for effects in blocks.values() if (effect := combined(effects))}

    def function_ways(self, name: str) -> set[Direction]:
        """How the function's success pushes the decision. Empty when nothing tests it."""
        return {way for call in self.calls[name] if not nodes.is_captured(call) for way in self.reach(call)}
