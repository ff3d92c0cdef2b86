"""Reads what a condition looks for in the input."""

from tree_sitter import Node

from rulerent.syntax import words
from rulerent.syntax.code import nodes
from rulerent.syntax.code.dialect import Dialect
from rulerent.syntax.code.flow import Flow
from rulerent.syntax.sought import Sought
from rulerent.syntax.trees import span, text, walk

MATCHERS = frozenset(
    [
        "search",
        "match",
        "fullmatch",
        "findall",
        "test",
        "exec",
        "startswith",
        "endswith",
        "startsWith",
        "endsWith",
        "includes",
        "indexOf",
        "find",
        "count",
        "fnmatch",
        "fnmatchcase",
        "minimatch",
        "is_relative_to",
    ]
)


def names_in(subject: Node | None) -> list[str]:
    if subject is None:
        return []
    names = [
        text(node).strip("'\"") for node in walk(subject) if node.type in nodes.NAMES or node.type == "string"
    ]
    return (
        ["typeof"]
        if text(subject).startswith("typeof ")
        else [name for name in names if name not in ("lower", "upper", "strip", "toLowerCase", "trim", "")]
    )


def sought(flow: Flow, dialect: Dialect, term: Node, depth: int = 2) -> Sought:
    """What one operand of a condition tests for. A variable stands for the test that was assigned to it."""
    found = Sought()
    comparison = nodes.as_comparison(term)
    found.negative = bool(comparison and comparison.is_negative)
    for node in walk(term):
        if comparison := nodes.as_comparison(node):
            for one, other in ((comparison.left, comparison.right), (comparison.right, comparison.left)):
                if (value := dialect.value(one)).is_string:
                    found.add(value.text, names_in(other))
                elif text(one).replace("_", "").isdigit() and int(text(one)) > 4 and _is_size(other):
                    found.strong = True
        elif (call := nodes.as_call(node)) and (call.name in MATCHERS or call.name in flow.functions):
            operands = [*call.arguments, *([call.receiver] if call.receiver else [])]
            subject = next(
                (one for one in operands if not dialect.value(one).is_string and text(one) != "re"), None
            )
            for value in map(dialect.value, operands):
                if value.is_string and (call.name in MATCHERS or not words.names_logging(call.name)):
                    found.add(value.text, names_in(subject))

    comparison = nodes.as_comparison(term)
    variable = (
        comparison.left if comparison and text(comparison.right) in ("None", "null", "-1", "0") else term
    )
    if depth and variable.type == "identifier" and (assigned := _last_assigned(flow, variable)):
        for inner, negated in nodes.terms(assigned):
            more = (
                sought(flow, dialect, inner, depth - 1)
                if is_test(inner) or inner.type == "identifier"
                else Sought()
            )
            found.patterns += more.patterns
            found.strong |= more.strong
            found.negative ^= more.strong and (negated != more.negative)
    return found


def is_test(term: Node) -> bool:
    call = nodes.as_call(term)
    return bool(
        nodes.as_comparison(term)
        or (call and (call.name in MATCHERS or call.name in ("any", "all", "bool", "Boolean")))
    )


def _is_size(node: Node) -> bool:
    call = nodes.as_call(node)
    return (
        call.name in ("len", "count") if call else nodes.last_name(node) == "length"
    ) and "argv" not in text(node)


def _last_assigned(flow: Flow, variable: Node) -> Node | None:
    within = span(nodes.enclosing_function(variable) or flow.root)
    values = [
        value
        for value in flow.assigned[text(variable)]
        if within.start <= value.start_byte and value.end_byte <= variable.start_byte
    ]
    return values[-1] if values else None
