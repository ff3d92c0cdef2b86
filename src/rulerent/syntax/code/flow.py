"""Follows a value through a program, to learn whether it reaches a decision and which way it pushes it."""

from collections import defaultdict

from tree_sitter import Node

from rulerent.core.rule import Direction
from rulerent.syntax import words
from rulerent.syntax.code import logic, nodes, usage
from rulerent.syntax.code.effects import Effects
from rulerent.syntax.code.forks import as_choice
from rulerent.syntax.code.nodes import field
from rulerent.syntax.code.program import Program
from rulerent.syntax.effect import Effect, combined
from rulerent.syntax.trees import children, text, walk

_SINKS = words.word_set(
    "run Popen call check_call check_output system spawn spawnSync execSync execFile execFileSync print log"
    " error warn write dumps dump stringify open add_argument basicConfig"
)
_REWRITES = words.word_set("sub subn replace replaceAll removeprefix removesuffix translate maketrans")


class Flow(Program):
    def __init__(self, root: Node) -> None:
        super().__init__(root)
        self.effects = Effects(self, self.function_ways)
        self._followed: dict[int, set[Direction]] = {}
        self._decisive: dict[tuple[str, str, Node | None], bool] = {}

    def reach(self, node: Node) -> set[Direction]:
        """The ways in which the decision is pushed when `node` matches. Empty when it reaches no decision."""
        if node.id not in self._followed:
            self._followed[node.id] = set()
            ways = self._climb(node)
            # `all(word not in command for word in WORDS)` holds when no member matches.
            self._followed[node.id] = _opposite(ways) if usage.holds_when_absent(node) else ways
        return self._followed[node.id]

    def reach_of_name(self, target: Node) -> set[Direction]:
        names = nodes.bound_names(target)
        return {way for name in names for use in self.uses(name) for way in self.reach(use)}

    def is_decisive(self, table: Node) -> bool:
        """Whether a variable reaches a decision. Each statement that adds to a table asks this."""
        key = self.variable(table), table.type, self.enclosing_class(table)
        if key not in self._decisive:
            self._decisive[key] = bool(self.reach_of_name(table))
        return self._decisive[key]

    def function_ways(self, function: Node) -> set[Direction]:
        """How a true result of the function pushes the decision."""
        name = nodes.function_name(function)
        if not name:
            return self.reach(function)
        ways = {way for call in self.calls(name) for way in self.reach(call)}
        return ways or {words.name_direction(name) or Direction.UNCLEAR}

    def _climb(self, node: Node) -> set[Direction]:
        parent = node.parent
        if parent is None:
            return set()
        if parent.type in nodes.BRANCHES and node == field(parent, "condition"):
            return self._branch_ways(parent)
        choice = as_choice(parent)
        if choice and choice.condition == node and (effect := self.effects.of_choice(choice)):
            return {effect.direction.opposite if choice.on_failure else effect.direction}
        if (loop := nodes.as_loop(parent)) and node == loop[1]:
            return self.reach_of_name(loop[0])
        if binding := nodes.as_binding(parent):
            ways = self.reach_of_name(binding[0]) if binding[1] == node else set()
            return ways | self.reach(parent) if parent.type == "named_expression" else ways
        if parent.type.startswith("augmented_assignment"):
            return {Direction.UNCLEAR}
        if parent.type == "return_statement" or (
            parent.type in nodes.FUNCTIONS and nodes.function_name(parent)
        ):
            function = parent if parent.type in nodes.FUNCTIONS else self.enclosing_function(parent)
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
        return self._through_expression(parent)

    def _through_expression(self, expression: Node) -> set[Direction]:
        call = nodes.as_call(expression)
        if call and call.name in _SINKS:
            return set()
        if call and call.name in _REWRITES:
            return {Direction.REWRITE}
        if call and call.name == "forEach" and call.arguments:
            tests = (inner for inner in walk(call.arguments[0]) if inner.type in nodes.BRANCHES)
            return {way for test in tests for way in self._branch_ways(test)}
        ways = self.reach(expression)
        comparison = nodes.as_comparison(expression)
        is_negative = logic.is_negation(expression) or (comparison and comparison.is_negative)
        return _opposite(ways) if is_negative else ways

    def _branch_ways(self, branch: Node) -> set[Direction]:
        body = field(branch, "consequence")
        inner = list(walk(body, lambda node: node.type in nodes.FUNCTIONS)) if body else []
        # Each nested block speaks for itself: one may allow where its neighbour denies.
        blocks: dict[int, list[Effect]] = defaultdict(list)
        for node in inner:
            if (effect := self.effects.of(node)) and node.parent:
                blocks[node.parent.id if node != body else 0].append(effect)
        ways = {effect.direction for effects in blocks.values() if (effect := combined(effects))}
        if any(node.type in nodes.BRANCHES for node in inner) and body and body.id not in blocks:
            ways.add(Direction.UNCLEAR)
        if not ways and any(nodes.as_binding(node) for node in inner):
            return {Direction.REWRITE}
        return ways


def _opposite(ways: set[Direction]) -> set[Direction]:
    return {way.opposite for way in ways}
