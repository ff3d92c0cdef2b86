"""The tool calls that are written out in the JavaScript of Codex's code mode. Nothing is evaluated."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from tree_sitter import Node

from rulerent.syntax.trees import ancestors, children, parse, text, walk

_TOOLS = {"tools.exec_command": "Bash", "tools.apply_patch": "apply_patch"}
_LONGEST = 1 << 18
"""A syntax tree takes up to four hundred times the room of its text."""
_ALWAYS_ENTERED = {
    *("program", "expression_statement", "lexical_declaration", "variable_declaration"),
    *("variable_declarator", "await_expression", "parenthesized_expression", "call_expression"),
    *("arguments", "array", "object", "pair", "member_expression", "assignment_expression"),
}
_ESCAPE = re.compile(r"\\(?:x([0-9a-fA-F]{2})|u([0-9a-fA-F]{4})|u\{0*([0-9a-fA-F]{1,5})\}|(\r\n|.))", re.S)
_LETTERS = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f", "v": "\v", "0": "\0", "\n": "", "\r\n": ""}


@dataclass(frozen=True)
class WrittenCall:
    tool: str
    arguments: Mapping[str, str | None]
    """A value is None where the script works it out as it runs. A patch goes by `cmd`, as a command does."""
    statement: int
    """Calls with the same number are started together, or one right after the other."""
    is_certain: bool
    """No condition, loop or function stands between it and the top of the script."""


def written_calls(script: str) -> list[WrittenCall]:
    if len(script) > _LONGEST:
        return [WrittenCall("apply_patch", {}, 0, is_certain=False)]
    root = parse("javascript", script.encode())
    constants = _constants(root)
    found = []
    may_have_left = root.has_error
    for number, statement in enumerate(children(root)):
        for node in walk(statement):
            callee = _called(node)
            may_have_left |= callee == "exit"
            if callee in _TOOLS:
                is_certain = not may_have_left and all(up.type in _ALWAYS_ENTERED for up in ancestors(node))
                found.append(WrittenCall(_TOOLS[callee], _arguments(node, constants), number, is_certain))
    return found


def _called(node: Node) -> str | None:
    function = node.child_by_field_name("function") if node.type == "call_expression" else None
    return (
        "".join(text(function).split()) if function and function.end_byte - function.start_byte < 80 else None
    )


def _constants(root: Node) -> dict[str, Node]:
    """The values of the script's own `const`s, but for those whose name an inner scope may take."""
    values = {
        text(declarator.child_by_field_name("name")): value
        for statement in children(root)
        if text(statement.child_by_field_name("kind")) == "const"
        for declarator in children(statement)
        if (value := declarator.child_by_field_name("value"))
    }
    bindings = Counter(
        text(bound)
        for node in (walk(root) if values else ())
        for key in ("name", "left", "parameter", "parameters")
        if (place := node.child_by_field_name(key)) and node.type != "binary_expression"
        for bound in walk(place)
        if not bound.named_child_count
    )
    return {name: value for name, value in values.items() if bindings[name] == 1}


def _arguments(call: Node, constants: Mapping[str, Node]) -> dict[str, str | None]:
    first = next(iter(children(call.child_by_field_name("arguments"))), None)
    if first is None or first.type != "object":
        return {"cmd": _string(first, constants)}
    values: dict[str, str | None] = {}
    for member in children(first):
        if member.type == "pair":
            key = text(member.child_by_field_name("key")).strip("\"'")
            values[key] = _string(member.child_by_field_name("value"), constants)
        elif member.type == "shorthand_property_identifier":
            values[text(member)] = _string(member, constants)
        else:
            # A spread may replace whatever came before it.
            values.clear()
    return values


def _string(node: Node | None, constants: Mapping[str, Node]) -> str | None:
    if node is None:
        return None
    if node.type in ("identifier", "shorthand_property_identifier"):
        return _string(constants.get(text(node)), {})
    is_raw = _called(node) == "String.raw"
    literal = node.child_by_field_name("arguments") if is_raw else node
    if literal is None or literal.type not in ("string", "template_string"):
        return None
    if any(part.type == "template_substitution" for part in literal.named_children):
        return None
    body = text(literal)[1:-1]
    return body if is_raw else _unescaped(body)


def _unescaped(body: str) -> str:
    def character(match: re.Match[str]) -> str:
        digits = match[1] or match[2] or match[3]
        return chr(int(digits, 16)) if digits else _LETTERS.get(match[4], match[4])

    # Two escapes may be the halves of one character.
    return _ESCAPE.sub(character, body).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
