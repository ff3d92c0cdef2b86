"""An index of one program: its functions, its variables, and where each is used."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from tree_sitter import Node

from rulerent.core.rule import Span
from rulerent.syntax.code import nodes
from rulerent.syntax.code.nodes import field
from rulerent.syntax.trees import ancestors, children, span, text, walk


class Program:
    def __init__(self, root: Node) -> None:
        self.root = root
        self.nodes = list(walk(root))
        self.functions = {
            name: node
            for node in self.nodes
            if node.type in nodes.FUNCTIONS and (name := nodes.function_name(node))
        }
        self._around = _scopes_around(self.nodes)
        self._locals: dict[int, set[str]] = defaultdict(set)
        for scope, name in self._declarations():
            self._locals[scope.id].add(name)
        self._variables: dict[int, str] = {}
        self._reads: dict[tuple[str, str, bool], list[Node]] = {}
        self._names: dict[str, list[Node]] = defaultdict(list)
        self._assigned: dict[str, list[Node]] = defaultdict(list)
        for node in self.nodes:
            if node.type in nodes.NAMES:
                self._names[text(node)].append(node)
            elif binding := nodes.as_binding(node):
                for target in nodes.bound_names(binding[0]):
                    self._assigned[self.variable(target)].append(binding[1])

    def _declarations(self) -> Iterator[tuple[Node, str]]:
        shared = set()
        for node in self.nodes:
            function = self.enclosing_function(node)
            if node.type in ("global_statement", "nonlocal_statement"):
                shared |= {(function, text(name)) for name in children(node)}
            elif node.type in nodes.FUNCTIONS:
                yield from ((node, text(name)) for name in nodes.parameters(node))
            elif loop := nodes.as_loop(node):
                yield from ((node, text(name)) for name in nodes.bound_names(loop[0]))
            elif function and node.type != "assignment_expression" and (binding := nodes.as_binding(node)):
                names = (text(name) for name in nodes.bound_names(binding[0]) if name.type in nodes.NAMES)
                yield from ((function, name) for name in names if (function, name) not in shared)

    def variable(self, node: Node) -> str:
        """Tells variables apart: one that is local to a function or a loop has its place added."""
        if node.id not in self._variables:
            self._variables[node.id] = self._find_variable(node)
        return self._variables[node.id]

    def _find_variable(self, node: Node) -> str:
        name = nodes.last_name(node)
        parent = node.parent if node.type == "identifier" and name not in self.functions else None
        is_attribute = parent and parent.type in nodes.MEMBERS and field(parent, "object") != node
        if (parent and not is_attribute) or node.type.startswith("shorthand"):
            for scope in reversed(self._around[node.id]):
                if name in self._locals[scope.id]:
                    return f"{name}@{scope.start_byte}"
        return name

    def is_loop_variable(self, name: Node) -> bool:
        loops = (scope for scope in self._around[name.id] if scope.type in nodes.LOOPS)
        return any(text(name) in self._locals[loop.id] for loop in loops)

    def enclosing_function(self, node: Node) -> Node | None:
        return next((outer for outer in self._around[node.id][::-1] if outer.type in nodes.FUNCTIONS), None)

    def enclosing_class(self, node: Node) -> Node | None:
        """The class of which a name is an attribute."""
        owners = [outer for outer in self._around[node.id] if outer.type not in nodes.LOOPS]
        return owners[-1] if owners and owners[-1].type in nodes.CLASSES else None

    def scopes_of(self, node: Node) -> tuple[str, ...]:
        owners = (outer for outer in self._around[node.id] if outer.type not in nodes.LOOPS)
        return tuple(name for outer in owners if (name := nodes.function_name(outer)))

    def uses(self, target: Node) -> list[Node]:
        """Where the name that `target` binds is read."""
        is_attribute = target.type in nodes.MEMBERS or self.enclosing_class(target)
        key = self.variable(target), nodes.last_name(target), bool(is_attribute)
        if key not in self._reads:
            self._reads[key] = list(self._find_reads(*key))
        return [node for node in self._reads[key] if node != target]

    def _find_reads(self, variable: str, name: str, is_attribute: bool) -> Iterator[Node]:
        for node in self._names[name]:
            if self.variable(node) != variable:
                continue
            if node.parent and node.parent.type in nodes.MEMBERS and field(node.parent, "object") != node:
                if not is_attribute:
                    continue
                node = node.parent
            binding = node.parent and nodes.as_binding(node.parent)
            if not (binding and binding[0] == node):
                yield node

    def values_of(self, name: Node) -> list[Node]:
        """All that is assigned to a variable, in file order."""
        return self._assigned[self.variable(name)] if nodes.last_name(name) else []

    def calls(self, name: str) -> list[Node]:
        outers = (
            outer for node in self._names[name] for outer, _ in zip(ancestors(node), range(2), strict=False)
        )
        return [outer for outer in outers if (call := nodes.as_call(outer)) and call.name == name]

    def mentions(self, within: Iterable[Node], variables: set[str]) -> bool:
        return any(
            node.type in nodes.NAMES and self.variable(node) in variables
            for outer in within
            for node in walk(outer)
        )

    def functions_reaching(self, places: list[Span], variables: set[str]) -> set[str]:
        """`variables`, and every function that holds one of `places` or comes to mention one of them."""
        found = variables | {
            name for name, function in self.functions.items() if any(map(span(function).holds, places))
        }
        while more := {
            name
            for name, function in self.functions.items()
            if name not in found and self.mentions([function], found)
        }:
            found |= more
        return found


def _scopes_around(ordered: list[Node]) -> dict[int, tuple[Node, ...]]:
    """For each node, the classes, functions and loops that it stands in, outermost first."""
    around: dict[int, tuple[Node, ...]] = defaultdict(tuple)
    for node in ordered:
        is_scope = node.type in nodes.FUNCTIONS or node.type in nodes.LOOPS or node.type in nodes.CLASSES
        inner = (*around[node.id], node) if is_scope else around[node.id]
        around.update((child.id, inner) for child in node.named_children)
    return around
