"""The constructs that Python and JavaScript share, read from either grammar's nodes."""

from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from rulerent.syntax.trees import children, text, walk
from rulerent.syntax.words import word_set

FUNCTIONS = word_set(
    "function_definition function_declaration function_expression arrow_function method_definition lambda"
)
LOOPS = frozenset({"for_statement", "for_in_statement", "while_statement", "do_statement"})
CLASSES = frozenset({"class_definition", "class_declaration", "class"})
COLLECTIONS = frozenset({"list", "tuple", "set", "dictionary", "array", "object"})
BRANCHES = frozenset({"if_statement", "elif_clause"})
MEMBERS = frozenset({"attribute", "member_expression"})
SUBSCRIPTS = frozenset({"subscript", "subscript_expression"})
NAMES = word_set(
    "identifier property_identifier shorthand_property_identifier shorthand_property_identifier_pattern"
)
_WRAPPERS = word_set(
    "parenthesized_expression as_expression satisfies_expression non_null_expression await await_expression"
)
_BINDINGS = word_set(
    "assignment assignment_expression variable_declarator named_expression field_definition"
    " public_field_definition"
)
_COMPARISONS = frozenset({"==", "===", "!=", "!==", "<", ">", "<=", ">=", "in", "not in", "is", "is not"})


class Call(NamedTuple):
    name: str
    receiver: Node | None
    arguments: list[Node]


class Comparison(NamedTuple):
    left: Node
    operator: str
    right: Node

    @property
    def is_negative(self) -> bool:
        """True when it holds for the absence of a match."""
        absent = text(self.right) in ("None", "null", "undefined", "False", "false", "-1")
        if self.operator in ("!=", "!==", "not in", "is not"):
            return not absent
        return (absent and self.operator in ("==", "===", "is")) or (self.operator, text(self.right)) == (
            "<",
            "0",
        )


def field(node: Node, *names: str) -> Node | None:
    return next((child for name in names if (child := node.child_by_field_name(name))), None)


def unwrap(node: Node) -> Node:
    while node.type in _WRAPPERS and children(node):
        node = children(node)[0]
    return node


def last_name(node: Node | None) -> str:
    """`search` for `re.search`; empty for what is no name."""
    if node and node.type in MEMBERS:
        return text(field(node, "attribute", "property"))
    return text(node) if node and node.type in NAMES else ""


def as_call(node: Node) -> Call | None:
    callee = (
        field(node, "function", "constructor")
        if node.type in ("call", "call_expression", "new_expression")
        else None
    )
    if callee is None:
        return None
    arguments = field(node, "arguments")
    listed = (
        [arguments]
        if arguments and arguments.type in ("generator_expression", "template_string")
        else children(arguments)
    )
    return Call(last_name(callee), field(callee, "object") if callee.type in MEMBERS else None, listed)


def as_comparison(node: Node) -> Comparison | None:
    if node.type not in ("comparison_operator", "binary_expression") or len(children(node)) != 2:
        return None
    operator = " ".join(text(field(node, "operators", "operator")).split())
    left, right = children(node)
    return Comparison(unwrap(left), operator, unwrap(right)) if operator in _COMPARISONS else None


def as_binding(node: Node) -> tuple[Node, Node] | None:
    """The target and the value of an assignment."""
    if node.type in _BINDINGS:
        target, value = field(node, "left", "name", "property"), field(node, "right", "value")
        if target and value:
            return target, value
    return None


def as_loop(node: Node) -> tuple[Node, Node] | None:
    """The target of a `for`, and what it runs over."""
    if node.type not in ("for_statement", "for_in_statement"):
        return None
    target, looped = field(node, "left"), field(node, "right")
    return (target, looped) if target and looped else None


def bound_names(target: Node) -> list[Node]:
    """The names that an assignment to `target` sets: several for `a, b` and `{a, b}`."""
    if last_name(target):
        return [target]
    is_pattern = target.type not in SUBSCRIPTS
    return [name for name in walk(target) if is_pattern and name.type in NAMES - {"property_identifier"}]


def parameters(function: Node) -> Iterator[Node]:
    listed = field(function, "parameters", "parameter")
    for parameter in children(listed) or filter(None, [listed]):
        # A type or a default is no name of the function's own.
        inner = field(parameter, "name", "pattern", "left")
        yield from bound_names(inner or (children(parameter)[0] if field(parameter, "type") else parameter))


def is_keyword_dict(node: Node) -> bool:
    """`dict(a=..., b=...)`."""
    call = as_call(node)
    if not call or call.name not in ("dict", "OrderedDict"):
        return False
    return bool(call.arguments) and all(argument.type == "keyword_argument" for argument in call.arguments)


def function_name(function: Node) -> str:
    if name := field(function, "name"):
        return text(name)
    parent = function.parent
    binding = parent and as_binding(parent)
    if binding:
        return last_name(binding[0])
    return text(field(parent, "key")) if parent and parent.type == "pair" else ""
