"""What a statement of a program does to the decision."""

import re
from collections.abc import Callable

from tree_sitter import Node

from rulerent.core.rule import Direction
from rulerent.syntax import words
from rulerent.syntax.code import nodes
from rulerent.syntax.code.forks import Fork, as_choice
from rulerent.syntax.code.nodes import field
from rulerent.syntax.code.program import Program
from rulerent.syntax.code.usage import Addition, as_addition
from rulerent.syntax.effect import Effect, combined
from rulerent.syntax.trees import ancestors, children, text, walk

_EXITS = words.word_set("exit _exit quit SystemExit")
_NOTHING = words.word_set("None null undefined False false [] {} '' \"\" '{}' \"{}\" 0") | {""}
_CONSTANTS = words.word_set("true false integer float number string")
_MESSAGE = re.compile(r"(?i)reason|message|msg|why|desc|name|pattern|label")
_SKIP = Effect(Direction.ALLOW, skips=True)


class Effects:
    def __init__(self, program: Program, function_ways: Callable[[Node], set[Direction]]) -> None:
        self._program, self._function_ways = program, function_ways

    def of(self, statement: Node) -> Effect | None:
        """None for a statement that decides nothing, and for any compound one."""
        kind = statement.type
        if kind in ("continue_statement", "pass_statement", "empty_statement"):
            return _SKIP
        if kind not in ("expression_statement", "return_statement", "raise_statement", "throw_statement"):
            return None
        return self._evaluated(statement, next(iter(children(statement)), None))

    def of_choice(self, choice: Fork) -> Effect | None:
        """What the first way of a choice does. None when both do the same, such as pick a message."""
        taken = self._chosen(choice.body)
        other = self._chosen(choice.otherwise) if choice.otherwise else None
        if taken is None and other and not other.skips and not as_choice(nodes.unwrap(choice.body)):
            return Effect(other.direction.opposite, skips=True)
        is_chain = choice.otherwise and as_choice(nodes.unwrap(choice.otherwise))
        return taken if is_chain or taken != other else None

    def _chosen(self, arm: Node) -> Effect | None:
        """What one way of a choice does, in the place where the choice's value goes."""
        user = next(one for one in ancestors(arm) if not as_choice(one) and nodes.unwrap(one) == one)
        if user.type in ("expression_statement", "return_statement") or user.type in nodes.FUNCTIONS:
            return self._evaluated(user, arm)
        call = nodes.as_call(user.parent) if user.parent else None
        if call and call.name in _EXITS:
            return _exited(arm)
        way = _spelled(nodes.unwrap(arm))
        return Effect(way, named=True) if way else None

    def _evaluated(self, statement: Node, value: Node | None) -> Effect | None:
        value = value and nodes.unwrap(value)
        is_bare = statement.type == "expression_statement"
        if value and value.type == "sequence_expression":
            return combined([one for part in children(value) if (one := self._evaluated(statement, part))])
        call = nodes.as_call(value) if value else None
        if call and call.name in _EXITS:
            return _exited(call.arguments[0]) if call.arguments else _SKIP
        if call and _is_logging(call) and is_bare:
            return None
        spelled = [way for node in walk(value or statement) if (way := _spelled(node))]
        if call and (way := words.name_direction(call.name)) and way is not Direction.REWRITE:
            spelled.append(way)
        if spelled:
            return Effect(words.agreed(spelled), named=True)
        if statement.type in ("raise_statement", "throw_statement"):
            return Effect(Direction.FLAG)
        if value and (addition := as_addition(value)):
            return _collected(addition)
        effect = self._called(call) if call else None
        if not is_bare:
            return effect or self._returned(statement, value)
        return effect or (_assigned(value) if value else None)

    def _returned(self, statement: Node, value: Node | None) -> Effect:
        is_function = statement.type in nodes.FUNCTIONS
        function = statement if is_function else self._program.enclosing_function(statement)
        way = words.agreed(self._function_ways(function) if function else set())
        is_several = value and value.type in ("expression_list", "tuple", "object", "dictionary")
        parts = children(value) if is_several else [value]
        first = parts[0] if parts else None
        if first and first.type == "pair":
            first = field(first, "value")
        if text(first) not in _NOTHING:
            # `return action` hands back whatever the rule says, which may be either way.
            is_variable = first and (first.type in nodes.SUBSCRIPTS or nodes.last_name(first))
            return Effect(Direction.UNCLEAR if is_variable and not _MESSAGE.search(text(first)) else way)
        if any(text(part) in ("True", "true") for part in parts):
            return Effect(Direction.UNCLEAR)
        return Effect(way.opposite, skips=True)

    def _called(self, call: nodes.Call) -> Effect | None:
        if _is_logging(call):
            return None
        if call.name in ("print", "log", "write"):
            if not call.arguments or text(call.arguments[0]) in _NOTHING:
                return _SKIP
            return Effect(Direction.UNCLEAR if "ecision" in text(call.arguments[0]) else Direction.FLAG)
        function = self._program.functions.get(call.name)
        inner = filter(None, map(nodes.as_call, walk(function))) if function else ()
        answers = any(one.name in _EXITS | {"print", "log"} for one in inner)
        return Effect(Direction.UNCLEAR) if answers else None


def _exited(status: Node) -> Effect:
    if text(status) in _NOTHING:
        return _SKIP
    if text(status).isdigit():
        return Effect(Direction.FLAG, named=True)
    return Effect(words.name_direction(nodes.last_name(status)) or Direction.UNCLEAR)


def _collected(addition: Addition) -> Effect | None:
    way = words.name_direction(nodes.last_name(addition.target))
    is_literal = any(node.type in ("string", "template_string") for node in walk(addition.added))
    return Effect(way or Direction.UNCLEAR) if way or is_literal else None


def _is_logging(call: nodes.Call) -> bool:
    receiver = text(call.receiver)
    if "stderr" in receiver or any("stderr" in text(argument) for argument in call.arguments[1:]):
        return True
    if receiver == "console":
        return call.name != "log"
    if call.name == "write":
        return "stdout" not in receiver
    return words.names_logging(call.name) or words.names_logging(receiver)


def _spelled(node: Node) -> Direction | None:
    """The decision that a string names, where it is a value and not a key."""
    way = words.decision_word(text(node).strip("'\"")) if node.type == "string" else None
    if way and node.parent and (field(node.parent, "key") == node or node.parent.type in nodes.SUBSCRIPTS):
        return None
    return way


def _assigned(node: Node) -> Effect | None:
    target, value = field(node, "left"), field(node, "right")
    if not target or not value or value.type not in _CONSTANTS or "assignment" not in node.type:
        return None
    if node.type.startswith("augmented"):
        if value.type == "string":
            return None
        return Effect(Direction.ALLOW if text(field(node, "operator")) == "-=" else Direction.UNCLEAR)
    way = words.name_direction(nodes.last_name(target)) or Direction.UNCLEAR
    return Effect(way.opposite if text(value) in _NOTHING else way)
