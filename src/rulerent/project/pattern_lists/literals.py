"""The regex that a program spells out at a place. None wherever it would take running the program."""

import ast
import re
import warnings
from bisect import bisect_left

from tree_sitter import Node

from rulerent.core.rule import Span
from rulerent.project.pattern_lists.entry import Regex
from rulerent.syntax.alternatives.shell import shell_spellings
from rulerent.syntax.alternatives.spelling import CODED, unescaped
from rulerent.syntax.code.nodes import as_call, field
from rulerent.syntax.patterns.readings import HOLE
from rulerent.syntax.trees import ancestors, children, parse, text

_PYTHON_FLAGS = {
    "IGNORECASE": "i",
    "MULTILINE": "m",
    "DOTALL": "s",
    "VERBOSE": "x",
    "ASCII": "a",
    "UNICODE": "u",
}
_JAVASCRIPT_ESCAPE = re.compile(rf"(?s){CODED}|\\u\{{[0-9a-fA-F]{{1,5}}\}}|\\\r\n|\\.")


class Literals:
    def __init__(self, grammar: str, source: bytes) -> None:
        self._grammar, self._source, self._root = grammar, source, parse(grammar, source)
        whole = Span(0, len(source))
        spellings = shell_spellings(source, self._root, whole) if grammar == "bash" else ()
        self._chars = sorted((char for one in spellings for char in one.chars), key=lambda char: char.start)

    def node_at(self, place: Span) -> Node | None:
        return self._root.named_descendant_for_byte_range(*place)

    def at(self, place: Span) -> Regex | None:
        node = self.node_at(place)
        if node is None:
            return None
        if self._grammar == "bash":
            return self._shell(node, place)
        if node.type in ("string_content", "string_fragment") or (node.start_byte, node.end_byte) != place:
            return self._piece(node, place)
        return _python(node) if self._grammar == "python" else _javascript(node)

    def _piece(self, node: Node, place: Span) -> Regex | None:
        """A line or a word of a string that the program splits."""
        piece = self._source[slice(*place)].decode(errors="replace")
        string = next((one for one in (node, *ancestors(node)) if one.type.endswith("string")), None)
        is_raw = text(string).startswith(("r", "R"))
        return Regex(piece) if piece == piece.strip() and (is_raw or "\\" not in piece) else None

    def _shell(self, node: Node, place: Span) -> Regex | None:
        first, last = (bisect_left(self._chars, edge, key=lambda char: char.start) for edge in place)
        value = "".join(char.value for char in self._chars[first:last])
        raw = self._source[slice(*place)].decode(errors="replace")
        around = [node, *ancestors(node)]
        if heredoc := next((one for one in around if one.type == "heredoc_redirect"), None):
            is_quoted = re.match(r"""\d*<<\s*['"\\]""", text(heredoc))
            return Regex(raw) if is_quoted or not re.search(r"[\\$`]|^\t", raw) else None
        # Outside quotes, the shell expands these.
        is_word = node.type in ("word", "concatenation")
        bare = re.sub(r"""(?s)\\.|'[^']*'|"(?:\\.|[^"\\])*\"""", "", raw) if is_word else ""
        return None if not value or HOLE in value or re.search(r"[*?\[{~]", bare) else Regex(value)


def _python(node: Node) -> Regex | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            value = _python_string(ast.parse(f"({text(node)})", mode="eval").body)
    except (SyntaxError, ValueError):
        return None
    flags = ""
    for argument in _arguments_after(node, "compile"):
        for name in text(field(argument, "value") or argument).split("|"):
            word = name.strip().rpartition(".")[2]
            flags += _PYTHON_FLAGS.get(word, word.lower() if re.fullmatch(r"\s*\w+\.[A-Z]\s*", name) else "?")
    return Regex(value, flags.replace("u", "")) if set(flags) <= set("aimsux") else None


def _python_string(node: ast.expr) -> str:
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        return node.value
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add):
        return _python_string(node.left) + _python_string(node.right)
    raise ValueError("not a literal")


def _javascript(node: Node) -> Regex | None:
    value = text(field(node, "pattern")) if node.type == "regex" else _javascript_string(node)
    # Flags that are given to `RegExp` take the place of a literal's own.
    given = [text(one)[1:-1] if one.type == "string" else "?" for one in _arguments_after(node, "RegExp")]
    flags = "".join(given) if given else text(field(node, "flags"))
    # `d` and `g` do not change whether there is a match, and what `u` does is the dialect's affair.
    flags = re.sub("[dgu]", "", flags)
    return Regex(value, flags) if value is not None and set(flags) <= set("ims") else None


def _javascript_string(node: Node) -> str | None:
    if node.type == "call_expression" and text(field(node, "function")) == "String.raw":
        template = text(field(node, "arguments"))
        return template[1:-1] if template.startswith("`") and "${" not in template else None
    is_computed = any(part.type == "template_substitution" for part in children(node))
    if node.type not in ("string", "template_string") or is_computed:
        return None
    inside = text(node)[1:-1]
    # Octal and other odd escapes are left to a real engine.
    if any(re.fullmatch(r"\\[\daUux]|\\U.+", one) for one in _JAVASCRIPT_ESCAPE.findall(inside)):
        return None
    value = _JAVASCRIPT_ESCAPE.sub(lambda escape: unescaped(escape[0]), inside)
    return value.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")


def _arguments_after(node: Node, function: str) -> list[Node]:
    """The other arguments, where the node is the first in a call of the function."""
    for outer in ancestors(node):
        if call := as_call(outer):
            return call.arguments[1:] if call.name == function else []
        if outer.type not in ("argument_list", "arguments", "keyword_argument", "parenthesized_expression"):
            break
    return []
