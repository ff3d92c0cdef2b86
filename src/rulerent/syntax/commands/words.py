"""One shell word, without its quotes."""

import re

from tree_sitter import Node

from rulerent.syntax.commands.line import Feature, Word
from rulerent.syntax.trees import text

_HEREDOC_TEXT = re.compile(r"\"\$\(cat <<(['\"])(\w+)\1\n(?:(?!\2\n).*\n)*\2\n\s*\)\"")
_BRACES = re.compile(r"\{[^{}]*(,|\.\.)[^{}]*\}")
_PLAIN = ("word", "number", "variable_name", "test_operator")


def is_heredoc_text(node: Node) -> bool:
    """The idiom `"$(cat <<'EOF' ... EOF)"`, which is a long string and runs nothing of note."""
    return node.type == "string" and bool(_HEREDOC_TEXT.fullmatch(text(node)))


def read_word(node: Node, features: set[Feature]) -> Word:
    """Adds to `features` what the word holds."""
    raw = text(node)
    pieces = _pieces(node)
    found: set[Feature] = set()
    value = "".join(_value(piece, found) for piece in pieces)
    unquoted = "".join(re.sub(r"\\.", "_", text(p)) if _is_plain(p) else "_" for p in pieces)
    if _BRACES.search(unquoted):
        found.add(Feature.BRACES)
    features |= found
    return Word(raw, value, not found, bool(re.search(r"[*?\[]", unquoted)))


def _pieces(node: Node) -> list[Node]:
    if node.type in ("command_name", "concatenation", "variable_assignment"):
        return [piece for child in node.children for piece in _pieces(child)]
    return [node]


def _is_plain(node: Node) -> bool:
    return not node.is_named or (node.type in _PLAIN and not node.named_children)


def _value(node: Node, found: set[Feature]) -> str:
    raw = text(node)
    if _is_plain(node):
        return re.sub(r"\\(.)", r"\1", raw)
    if node.type == "raw_string":
        return raw[1:-1]
    if is_heredoc_text(node):
        found.add(Feature.HEREDOC_TEXT)
        return "\n".join(raw[:-2].rstrip().split("\n")[1:-1])
    if node.type == "string":
        inner = [child for child in node.named_children if child.type != "string_content"]
        for child in inner:
            feature = _expansion(child)
            is_embedded = child.type == "simple_expansion" and len(node.named_children) > 1
            found.add(Feature.QUOTED_VARIABLE if feature is Feature.VARIABLE and is_embedded else feature)
        return re.sub(r'\\([$`"\\])', r"\1", raw[1:-1])
    found.add(_expansion(node))
    return raw[2:-1] if node.type == "ansi_c_string" else raw


def _expansion(node: Node) -> Feature:
    if text(node) == "$HOME":
        return Feature.HOME
    return {
        "simple_expansion": Feature.VARIABLE,
        "expansion": Feature.VARIABLE,
        "command_substitution": Feature.SUBSTITUTION,
        "process_substitution": Feature.SUBSTITUTION,
        "brace_expression": Feature.BRACES,
        "ansi_c_string": Feature.ESCAPE_CODES,
    }.get(node.type, Feature.OTHER)
