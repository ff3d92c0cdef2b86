"""A shell script as tests and what follows from them."""

import re
from collections import defaultdict
from dataclasses import dataclass

from tree_sitter import Node

from rulerent.core.rule import Direction, Span
from rulerent.syntax import words
from rulerent.syntax.effect import Effect, combined
from rulerent.syntax.shell import nodes
from rulerent.syntax.shell.conditions import as_grep, is_negated
from rulerent.syntax.shell.nodes import Link
from rulerent.syntax.trees import ancestors, children, parse, span, text, walk

_SPELLED = re.compile(r"""[dD]ecision\\?["']?\s*:\s*\\?["'](\w+)""")


@dataclass(frozen=True)
class Clause:
    """An `if` or `elif`, or a line such as `test && action`."""

    node: Node
    tests: list[Link]
    body: list[Node]
    otherwise: list[Node]
    on_failure: bool = False
    """The body runs when the tests fail: `test || action`."""

    @property
    def condition(self) -> Span:
        return Span(self.tests[0].span.start, self.tests[-1].span.end)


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
            elif nodes.is_read(node):
                self.uses[text(node)].append(node)
        self._followed: dict[int, set[Direction]] = {}
        self.clauses: list[Clause] = []
        self.clauses = sorted(self._clauses(), key=lambda clause: clause.node.start_byte)
        self._followed.clear()

    def text(self, place: Span) -> str:
        return self.source[place.start : place.end].decode(errors="replace")

    def _clauses(self) -> list[Clause]:
        found = []
        for node in self.nodes:
            if node.type in ("if_statement", "elif_clause") and (
                tests := nodes.between(node, node.children[0].type, "then")
            ):
                body = nodes.between(node, "then", "elif_clause", "else_clause", "fi")
                following = (
                    node.next_named_sibling
                    if node.type == "elif_clause"
                    else next((child for child in node.children if child.type.endswith("_clause")), None)
                )
                otherwise = children(following) if following and following.type == "else_clause" else []
                found.append(Clause(node, nodes.chain(tests[-1]), body, otherwise))
        for statement in nodes.statements(self.root):
            links = nodes.chain(statement)
            first = next((index for index, link in enumerate(links) if index and self._is_action(link)), None)
            if first:
                operator = links[first].operator
                last = next(
                    (index for index in range(first, len(links)) if links[index].operator != operator),
                    len(links),
                )
                body, otherwise = (
                    [part for link in some for part in link.parts]
                    for some in (links[first:last], links[last:])
                )
                found.append(Clause(statement, links[:first], body, otherwise, on_failure=operator == "||"))
        return found

    def _is_action(self, link: Link) -> bool:
        if any(part.type == "test_command" or as_grep(part) for part in link.parts):
            return False
        return any(
            self.effect(node) or nodes.command_name(node) in ("echo", "printf") for node in link.walk()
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
        for clause in reversed(self.clauses):
            if link := next((link for link in clause.tests if link.span.holds(place)), None):
                ways = self._ways(clause.body)
                return {way.opposite for way in ways} if is_negated(link) != clause.on_failure else ways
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
            if effect := self.effect(node):
                block = next(
                    outer
                    for outer in ancestors(node)
                    if outer.type not in ("redirected_statement", "pipeline", "declaration_command")
                )
                blocks[block.id].append(effect)
        return {effect.direction for effects in blocks.values() if (effect := combined(effects))}

    def function_ways(self, name: str) -> set[Direction]:
        """How the function's success pushes the decision. Empty when nothing tests it."""
        return {way for call in self.calls[name] if not self.is_captured(call) for way in self.reach(call)}

    def effect(self, node: Node, depth: int = 2) -> Effect | None:
        """None for a command that decides nothing, and for any compound one."""
        if node.type == "variable_assignment":
            return _assigned(node)
        if node.type == "compound_statement" and re.match(r"\(\(.*(\+\+|[-+]=|\w *= *\w+ *[-+])", text(node)):
            return Effect(Direction.UNCLEAR)
        name = nodes.command_name(node)
        if not name or (self.is_captured(node) and name not in ("echo", "printf")):
            return None
        first = next((text(argument) for argument in nodes.arguments(node)), "0")
        if name in (":", "continue") or (name == "exit" and first == "0"):
            return Effect(Direction.ALLOW, skips=True)
        if name == "exit":
            return Effect(Direction.FLAG, named=True) if first.isdigit() else Effect(Direction.UNCLEAR)
        if name == "return":
            ways = self.function_ways("".join(nodes.scopes_of(node)))
            if not ways:
                return Effect(Direction.ALLOW, skips=True) if first == "0" else Effect(Direction.UNCLEAR)
            return (
                Effect(words.agreed(ways))
                if first == "0"
                else Effect(words.agreed(ways).opposite, skips=True)
            )
        if name in ("echo", "printf", "jq", "cat"):
            return self._printed(node)
        if name.startswith("log"):
            return None
        if (way := words.name_direction(name)) and way is not Direction.REWRITE:
            return Effect(way, named=True)
        if name in self.functions and depth and not words.names_logging(name):
            inner = [
                effect
                for part in walk(self.functions[name])
                if nodes.command_name(part) != "return" and (effect := self.effect(part, depth - 1))
            ]
            spelled = words.decision_word(nodes.unquote(first))
            return Effect(spelled, named=True) if spelled else combined(inner)
        return None

    def _printed(self, command: Node) -> Effect | None:
        statement = command
        while statement.parent and statement.parent.type in ("list", "pipeline", "redirected_statement"):
            statement = statement.parent
        link = next(link for link in nodes.chain(statement) if command in link.parts)
        rest = link.parts[link.parts.index(command) + 1 :]
        whole = self.text(link.span)
        if (
            self.is_captured(command)
            or any(part.type == "command" or re.match(r"1?>", text(part)) for part in rest)
            or re.search(r"<<-?\s*\S+ +>", whole)
        ):
            return None
        if (spelled := _SPELLED.search(whole)) and (way := words.decision_word(spelled[1])):
            return Effect(way, named=True)
        if re.fullmatch(r"""\w+ +["']?(\{\})?["']?""", whole):
            return Effect(Direction.ALLOW, skips=True)
        return Effect(Direction.FLAG)

    @staticmethod
    def is_captured(node: Node) -> bool:
        return any(
            outer.type in ("command_substitution", "process_substitution") for outer in ancestors(node)
        )


def _assigned(node: Node) -> Effect | None:
    name, value = text(node.child_by_field_name("name")), node.child_by_field_name("value")
    if (
        value is None
        or name == "IFS"
        or (node.parent and node.parent.type in ("command", "declaration_command"))
    ):
        return None
    if value.type == "arithmetic_expansion":
        return Effect(Direction.UNCLEAR)
    if any(inner.type == "command_substitution" for inner in walk(value)) or not nodes.has_own_text(
        text(value)
    ):
        return None
    way = words.name_direction(name) or Direction.UNCLEAR
    return Effect(way.opposite if nodes.unquote(text(value)) in ("0", "false", "") else way)
