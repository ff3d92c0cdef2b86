"""Reads what a condition looks for in the input."""

import re

from tree_sitter import Node

from rulerent.syntax import words
from rulerent.syntax.code import logic, nodes, usage
from rulerent.syntax.code.flow import Flow
from rulerent.syntax.code.frontend import Frontend
from rulerent.syntax.code.subjects import is_input, subject_names
from rulerent.syntax.sought import SMALL_COUNT, Sought
from rulerent.syntax.trees import text, walk
from rulerent.syntax.values import Value

_MATCHERS = words.word_set(
    "search match fullmatch findall test exec startswith endswith startsWith endsWith includes indexOf find"
    " count fnmatch fnmatchcase minimatch is_relative_to"
)
_PATH_TESTS = words.word_set("isabs isAbsolute is_absolute islink is_symlink isSymbolicLink")
_CONTAINMENT = words.word_set("is_relative_to commonpath startswith startsWith")
_ROOT = re.compile(r"(root|cwd|workspace|sandbox)$|(root|project|home|repo|base|work)(dir|path)$")


def sought(flow: Flow, frontend: Frontend, term: Node, depth: int = 2) -> Sought:
    """What one operand of a condition tests for. A variable stands for the test that was assigned to it."""
    found = Sought(negative=logic.is_negative(term))
    for node in walk(term):
        if comparison := nodes.as_comparison(node):
            for one, other in ((comparison.left, comparison.right), (comparison.right, comparison.left)):
                _add_compared(found, flow, _resolved(flow, frontend, one), one, other)
            found.borrowed |= comparison.operator == "in" and not found.patterns
        elif call := nodes.as_call(node):
            _add_called(found, flow, frontend, call)
        elif (node.type in nodes.COLLECTIONS or node.type == "identifier") and usage.is_conjunctive(node):
            for item in _resolved(flow, frontend, node).items:
                if item.value.is_string:
                    found.add(item.value.text, [])

    comparison = nodes.as_comparison(term)
    is_presence = comparison and text(comparison.right) in ("None", "null", "-1", "0")
    variable = comparison.left if comparison and is_presence else term
    if depth and variable.type == "identifier" and (assigned := _last_assigned(flow, variable)):
        for inner, negated in logic.terms(assigned):
            if is_test(inner) or inner.type == "identifier":
                more = sought(flow, frontend, inner, depth - 1)
                found.patterns += more.patterns
                found.strong |= more.strong
                found.borrowed |= more.borrowed
                found.negative ^= more.strong and (negated != more.negative)
    return found


def is_test(term: Node) -> bool:
    call = nodes.as_call(term)
    is_matcher = call and call.name in _MATCHERS | {"any", "all", "every", "bool", "Boolean"}
    return bool(is_matcher or nodes.as_comparison(term))


def _resolved(flow: Flow, frontend: Frontend, node: Node) -> Value:
    """The value that is written here, or that a constant of this name has."""
    values = flow.values_of(node) if node.type == "identifier" else []
    is_constant = len(values) == 1 and (text(node).isupper() or usage.is_conjunctive(node))
    return frontend.value(values[0] if is_constant else node)


def _add_compared(found: Sought, flow: Flow, value: Value, written: Node, subject: Node) -> None:
    digits = value.text.replace("_", "")
    number = float(digits) if digits.isdecimal() else None
    if value.is_string:
        found.add(value.text, subject_names(flow, subject))
    elif number is not None and value.text == text(written):
        found.strong |= number > SMALL_COUNT and _is_size(subject)
        found.weak |= number > SMALL_COUNT and is_input(flow, subject)
    elif text(written).isupper() and (number is None or number > SMALL_COUNT):
        found.weak |= _is_size(subject) and is_input(flow, subject)


def _add_called(found: Sought, flow: Flow, frontend: Frontend, call: nodes.Call) -> None:
    if call.name in _PATH_TESTS:
        found.weak = True
    if call.name in _CONTAINMENT and any(_names_root(flow, one) for one in call.arguments):
        found.strong = found.about_place = True
    is_helper = call.name in flow.functions and not words.names_logging(call.name)
    if call.name not in _MATCHERS and not is_helper:
        return
    operands = [*call.arguments, *([call.receiver] if call.receiver else [])]
    values = [frontend.value(one) if is_helper else _resolved(flow, frontend, one) for one in operands]
    others = (one for one, value in zip(operands, values, strict=True) if not value.is_string)
    subject = next((one for one in others if text(one) != "re"), None)
    found.borrowed |= not any(value.is_string for value in values)
    for value in values:
        if value.is_string:
            found.add(value.text, subject_names(flow, subject))


def _names_root(flow: Flow, node: Node) -> bool:
    names = (inner for inner in walk(node) if inner.type in nodes.NAMES and not flow.is_loop_variable(inner))
    return any(_ROOT.search("".join(words.words_of(text(name)))) for name in names)


def _is_size(node: Node) -> bool:
    call = nodes.as_call(node)
    measures = call.name in ("len", "count") if call else nodes.last_name(node) == "length"
    return measures and "argv" not in text(node)


def _last_assigned(flow: Flow, variable: Node) -> Node | None:
    function = flow.enclosing_function(variable) or flow.root
    values = flow.values_of(variable)
    earlier = [one for one in values if function.start_byte <= one.start_byte < variable.start_byte]
    return earlier[-1] if earlier else None
