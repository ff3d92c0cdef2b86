"""What a shell command does to the decision."""

import re
from collections.abc import Callable

from tree_sitter import Node

from rulerent.core.rule import Direction
from rulerent.syntax import words
from rulerent.syntax.effect import Effect, combined
from rulerent.syntax.shell import nodes
from rulerent.syntax.trees import text, walk

_SPELLED = re.compile(r"""[dD]ecision\\?["']?\s*:\s*\\?["'](\w+)""")


class Effects:
    def __init__(
        self, source: bytes, functions: dict[str, Node], function_ways: Callable[[str], set[Direction]]
    ) -> None:
        self._source, self._functions, self._function_ways = source, functions, function_ways

    def of(self, node: Node, depth: int = 2) -> Effect | None:
        """None for a command that decides nothing, and for any compound one."""
        if node.type == "variable_assignment":
            return _assigned(node)
        if node.type == "compound_statement" and re.match(r"\(\(.*(\+\+|[-+]=|\w *= *\w+ *[-+])", text(node)):
            return Effect(Direction.UNCLEAR)
        name = nodes.command_name(node)
        if (
            not name
            or nodes.default_set_by(node)
            or (nodes.is_captured(node) and name not in ("echo", "printf"))
        ):
            return None
        first = next((text(argument) for argument in nodes.arguments(node)), "0")
        if name in (":", "continue") or (name == "exit" and first == "0"):
            return Effect(Direction.ALLOW, skips=True)
        if name == "exit":
            return Effect(Direction.FLAG, named=True) if first.isdigit() else Effect(Direction.UNCLEAR)
        if name == "return":
            ways = self._function_ways("".join(nodes.scopes_of(node)))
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
        if name in self._functions and depth and not words.names_logging(name):
            inner = [
                effect
                for part in walk(self._functions[name])
                if nodes.command_name(part) != "return" and (effect := self.of(part, depth - 1))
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
        whole = self._source[slice(*link.span)].decode(errors="replace")
        if (
            nodes.is_captured(command)
            or any(part.type == "command" or re.match(r"1?>", text(part)) for part in rest)
            or re.search(r"<<-?\s*\S+ +>", whole)
        ):
            return None
        if (spelled := _SPELLED.search(whole)) and (way := words.decision_word(spelled[1])):
            return Effect(way, named=True)
        if re.fullmatch(r"""\w+ +["']?(\{\})?["']?""", whole):
            return Effect(Direction.ALLOW, skips=True)
        return Effect(Direction.FLAG)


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
