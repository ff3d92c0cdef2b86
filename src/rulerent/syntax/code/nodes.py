"""The constructs that Python and JavaScript share, read from either grammar's nodes."""

from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from rulerent.syntax.trees import ancestors, children, text

FUNCTIONS = frozenset(
    {
        "function_definition",
        "function_declaration",
        "function_expression",
        "arrow_function",
        "method_definition",
        "lambda",
    }
)
LOOPS = frozenset({"for_statement", "for_in_statement", "while_statement", "do_statement"})
BRANCHES = frozenset({"if_statement", "elif_clause"})
MEMBERS = frozenset({"attribute", "member_expression"})
SUBSCRIPTS = frozenset({"subscript", "subscript_expression"})
NAMES = frozenset(
    {
        "identifier",
        "property_identifier",
        "shorthand_property_identifier",
        "shorthand_property_identifier_pattern",
    }
)
_WRAPPERS = frozenset(
    {
        "parenthesized_expression",
        "as_expression",
        "satisfies_expression",
        "non_null_expression",
        "await",
        "await_expression",
    }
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
    if node.type in (
        "assignment",
        "assignment_expression",
        "variable_declarator",
        "named_expression",
        "field_definition",
        "public_field_definition",
    ):
        target, value = field(node, "left", "name", "property"), field(node, "right", "value")
        if target and value:
            return target, value
    return None


def is_negation(node: Node) -> bool:
    return node.type == "not_operator" or (
        node.type == "unary_expression" and text(field(node, "operator")) == "!"
    )


def terms(node: Node, negated: bool = False) -> Iterator[tuple[Node, bool]]:
    """The operands of a condition's `and`, `or` and `not`, each with whether it stands under a `not`."""
    node = unwrap(node)
    if is_negation(node):
        yield from terms(children(node)[0], not negated)
    elif node.type in ("boolean_operator", "binary_expression") and text(field(node, "operator")) in (
        "and",
        "or",
        "&&",
        "||",
    ):
        for operand in children(node):
            yield from terms(operand, negated)
    else:
        yield node, negated


def function_name(function: Node) -> str:
    if name := field(function, "name"):
        return text(name)
    parent = function.parent
    binding = parent and as_binding(parent)
    if binding:
        return last_name(binding[0])
    return text(field(parent, "key")) if parent and parent.type == "pair" else ""


def enclosing_function(node: Node) -> Node | None:
    return next((outer for outer in ancestors(node) if outer.type in FUNCTIONS), None)


def scopes_of(node: Node) -> tuple[str, ...]:
    outers = (
        outer for outer in ancestors(node) if outer.type in FUNCTIONS or outer.type.startswith("class_d")
    )
    return tuple(reversed([name for outer in outers if (name := function_name(outer))]))


def otherwise(branch: Node) -> Node | None:
    """The plain `else` that directly follows a branch."""
    following = branch.next_named_sibling if branch.type == "elif_clause" else field(branch, "alternative")
    if following and following.type == "else_clause" and children(following)[0].type != "if_statement":
        return children(following)[0]
    return None
