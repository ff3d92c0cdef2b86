"""Follows a value through a program, to learn whether it reaches a decision and which way it pushes it."""

import re
from collections import defaultdict
from collections.abc import Iterable

from tree_sitter import Node

from rulerent.core.rule import Direction, Span
from rulerent.syntax import words
from rulerent.syntax.code import nodes
from rulerent.syntax.code.nodes import field
from rulerent.syntax.effect import Effect, combined
from rulerent.syntax.trees import ancestors, children, span, text, walk

_EXITS = frozenset({"exit", "_exit", "quit", "SystemExit"})
_SINKS = frozenset(
    [
        "run",
        "Popen",
        "call",
        "check_call",
        "check_output",
        "system",
        "spawn",
        "spawnSync",
        "execSync",
        "execFile",
        "execFileSync",
        "print",
        "log",
        "error",
        "warn",
        "write",
        "dumps",
        "dump",
        "stringify",
        "open",
        "add_argument",
        "basicConfig",
    ]
)
_REWRITES = frozenset(
    {"sub", "subn", "replace", "replaceAll", "removeprefix", "removesuffix", "translate", "maketrans"}
)
_COLLECTS = frozenset({"append", "push", "add"})
_NOTHING = frozenset(
    {"", "None", "null", "undefined", "False", "false", "[]", "{}", "''", '""', "'{}'", '"{}"', "0"}
)
_MESSAGE = re.compile(r"(?i)reason|message|msg|why|desc|name|pattern|label")
_CONSTANTS = frozenset({"true", "false", "integer", "float", "number", "string"})


class Flow:
    def __init__(self, root: Node) -> None:
        self.root = root
        self.nodes = list(walk(root))
        self.functions = {
            name: node
            for node in self.nodes
            if node.type in nodes.FUNCTIONS and (name := nodes.function_name(node))
        }
        self._names: dict[str, list[Node]] = defaultdict(list)
        self.assigned: dict[str, list[Node]] = defaultdict(list)
        for node in self.nodes:
            if node.type in nodes.NAMES:
                self._names[text(node)].append(node)
            elif binding := nodes.as_binding(node):
                self.assigned[text(binding[0])].append(binding[1])
        self._followed: dict[int, set[Direction]] = {}

    def uses(self, target: Node, within: Node | None = None) -> list[Node]:
        """Where the name that `target` binds is read."""
        if within is None and target.type not in nodes.MEMBERS:
            within = nodes.enclosing_function(target)
        found = []
        for node in self._names[nodes.last_name(target)]:
            if node.parent and node.parent.type in nodes.MEMBERS and field(node.parent, "object") != node:
                if target.type not in nodes.MEMBERS and target.parent and not self._in_class(target):
                    continue
                node = node.parent
            binding = node.parent and nodes.as_binding(node.parent)
            is_read = node != target and not (binding and binding[0] == node)
            if is_read and (within is None or span(within).holds(span(node))):
                found.append(node)
        return found

    @staticmethod
    def _in_class(node: Node) -> bool:
        owners = (
            outer
            for outer in ancestors(node)
            if outer.type in nodes.FUNCTIONS or outer.type.startswith("class")
        )
        return next((outer.type.startswith("class") for outer in owners), False)

    def calls(self, name: str) -> list[Node]:
        outers = (outer for node in self._names[name] for outer in list(ancestors(node))[:2])
        return [outer for outer in outers if (call := nodes.as_call(outer)) and call.name == name]

    def reach(self, node: Node) -> set[Direction]:
        """The ways in which the decision is pushed when `node` matches. Empty when it reaches no decision."""
        if node.id not in self._followed:
            self._followed[node.id] = set()
            self._followed[node.id] = self._climb(node)
        return self._followed[node.id]

    def reach_of_name(self, target: Node, within: Node | None = None) -> set[Direction]:
        parts = (
            [target]
            if nodes.last_name(target)
            else [part for part in walk(target) if part.type in nodes.NAMES]
        )
        return {way for part in parts for use in self.uses(part, within) for way in self.reach(use)}

    def _climb(self, node: Node) -> set[Direction]:
        parent = node.parent
        if parent is None:
            return set()
        if parent.type in nodes.BRANCHES and node == field(parent, "condition"):
            return self._branch_ways(parent)
        if parent.type in ("for_statement", "for_in_statement") and node == field(parent, "right"):
            target = field(parent, "left")
            return self.reach_of_name(target, parent) if target else set()
        if binding := nodes.as_binding(parent):
            ways = self.reach_of_name(binding[0]) if binding[1] == node else set()
            return ways | self.reach(parent) if parent.type == "named_expression" else ways
        if parent.type.startswith("augmented_assignment"):
            return {Direction.UNCLEAR}
        if parent.type == "return_statement" or (
            parent.type in nodes.FUNCTIONS and nodes.function_name(parent)
        ):
            function = parent if parent.type in nodes.FUNCTIONS else nodes.enclosing_function(parent)
            return self.function_ways(function) if function else set()
        if (
            parent.type in nodes.SUBSCRIPTS
            and node == children(parent)[0]
            and ":" not in text(children(parent)[-1])
        ):
            # A lookup in a table of settings, unless the table is one rule's record.
            return set() if text(node).isupper() else self.reach(parent)
        if parent.type.endswith(("statement", "block", "definition", "declaration")):
            return {Direction.UNCLEAR} if parent.type == "while_statement" else set()
        call = nodes.as_call(parent)
        if call and call.name in _SINKS:
            return set()
        if call and call.name in _REWRITES:
            return {Direction.REWRITE}
        if call and call.name == "forEach" and call.arguments:
            tests = (inner for inner in walk(call.arguments[0]) if inner.type in nodes.BRANCHES)
            return {way for test in tests for way in self._branch_ways(test)}
        ways = self.reach(parent)
        comparison = nodes.as_comparison(parent)
        if nodes.is_negation(parent) or (comparison and comparison.is_negative):
            return {way.opposite for way in ways}
        return ways

    def _branch_ways(self, branch: Node) -> set[Direction]:
        body = field(branch, "consequence")
        inner = list(walk(body, lambda node: node.type in nodes.FUNCTIONS)) if body else []
        # Each nested block speaks for itself: one may allow where its neighbour denies.
        blocks: dict[int, list[Effect]] = defaultdict(list)
        for node in inner:
            if node.parent and (effect := self.effect(node)):
                blocks[node.parent.id if node != body else 0].append(effect)
        ways = {effect.direction for effects in blocks.values() if (effect := combined(effects))}
        if any(node.type in nodes.BRANCHES for node in inner) and body and body.id not in blocks:
            ways.add(Direction.UNCLEAR)
        if not ways and any(nodes.as_binding(node) for node in inner):
            return {Direction.REWRITE}
        return ways

    def function_ways(self, function: Node) -> set[Direction]:
        """How a true result of the function pushes the decision."""
        name = nodes.function_name(function)
        if not name:
            return self.reach(function)
        ways = {way for call in self.calls(name) for way in self.reach(call)}
        return ways or {words.name_direction(name) or Direction.UNCLEAR}

    def effect(self, statement: Node) -> Effect | None:
        """None for a statement that decides nothing, and for any compound one."""
        kind = statement.type
        if kind in ("continue_statement", "pass_statement", "empty_statement"):
            return Effect(Direction.ALLOW, skips=True)
        if kind not in ("expression_statement", "return_statement", "raise_statement", "throw_statement"):
            return None
        value = nodes.unwrap(children(statement)[0]) if children(statement) else None
        call = nodes.as_call(value) if value else None
        if call and call.name in _EXITS:
            status = text(call.arguments[0]) if call.arguments else "0"
            if status in _NOTHING:
                return Effect(Direction.ALLOW, skips=True)
            return (
                Effect(Direction.FLAG, named=True)
                if status.isdigit()
                else Effect(words.name_direction(nodes.last_name(call.arguments[0])) or Direction.UNCLEAR)
            )
        if call and _is_logging(call) and kind == "expression_statement":
            return None
        spelled = [way for node in walk(statement) if (way := _spelled(node))]
        if (
            call
            and (way := words.name_direction(call.name))
            and way is not Direction.REWRITE
            and call.name not in _COLLECTS
        ):
            spelled.append(way)
        if spelled:
            return Effect(words.agreed(spelled), named=True)
        if kind == "return_statement":
            return self._returned(statement, value, call)
        if kind != "expression_statement":
            return Effect(Direction.FLAG)
        return self._called(call) if call else _assigned(value) if value else None

    def _returned(self, statement: Node, value: Node | None, call: nodes.Call | None) -> Effect:
        if call and (effect := self._called(call)):
            return effect
        function = nodes.enclosing_function(statement)
        ways = self.function_ways(function) if function else set()
        way = words.agreed(ways)
        parts = (
            children(value)
            if value and value.type in ("expression_list", "tuple", "object", "dictionary")
            else [value]
        )
        first = parts[0] if parts else None
        first = field(first, "value") or first if first and first.type == "pair" else first
        if text(first) not in _NOTHING:
            # `return action` hands back whatever the rule says, which may be either way.
            passed_on = (
                first
                and (first.type in nodes.SUBSCRIPTS or nodes.last_name(first))
                and not _MESSAGE.search(text(first))
            )
            return Effect(Direction.UNCLEAR if passed_on else way)
        if any(text(part) in ("True", "true") for part in parts):
            return Effect(Direction.UNCLEAR)
        return Effect(way.opposite, skips=True)

    def _called(self, call: nodes.Call) -> Effect | None:
        if call.name in ("print", "log", "write") and not _is_logging(call):
            silent = not call.arguments or text(call.arguments[0]) in _NOTHING
            if silent:
                return Effect(Direction.ALLOW, skips=True)
            return Effect(Direction.UNCLEAR if "ecision" in text(call.arguments[0]) else Direction.FLAG)
        if call.name in _COLLECTS and call.arguments:
            literal = any(node.type in ("string", "template_string") for node in walk(call.arguments[0]))
            way = words.name_direction(nodes.last_name(call.receiver))
            return Effect(way or Direction.UNCLEAR) if way or literal else None
        function = self.functions.get(call.name)
        if function and any(
            (inner := nodes.as_call(node)) and inner.name in _EXITS | {"print", "log"}
            for node in walk(function)
        ):
            return None if _is_logging(call) else Effect(Direction.UNCLEAR)
        return None

    def mentions(self, within: Iterable[Node], names: set[str]) -> bool:
        return any(
            node.type in nodes.NAMES and text(node) in names for outer in within for node in walk(outer)
        )

    def functions_reaching(self, places: list[Span], names: set[str]) -> set[str]:
        """`names`, and every function that holds one of `places` or comes to mention one of the names."""
        found = names | {
            name
            for name, function in self.functions.items()
            if any(span(function).holds(place) for place in places)
        }
        while more := {
            name
            for name, function in self.functions.items()
            if name not in found and self.mentions([function], found)
        }:
            found |= more
        return found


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
    if node.type != "string" or (
        node.parent and (field(node.parent, "key") == node or node.parent.type in nodes.SUBSCRIPTS)
    ):
        return None
    return words.decision_word(text(node).strip("'\""))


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
