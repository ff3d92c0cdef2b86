"""Starlark, read by Python's parser, with what Python allows and Starlark does not picked out afterwards."""

import ast
import io
import re
import tokenize
import warnings
from collections.abc import Collection, Iterator

from rulerent.syntax.words import word_set

_RESERVED = word_set(
    "as assert async await class del except finally from global import is nonlocal raise try while with yield"
)
_GLOBALS = word_set(
    "abs all any bool bytes call_stack chr dict dir enumerate eval_type fail float getattr hasattr hash int "
    "isinstance len list max min ord range repr reversed sorted str tuple type typing zip"
)
_ABSENT = {
    ast.Set: "set literals",
    ast.SetComp: "set comprehensions",
    ast.GeneratorExp: "generator expressions",
    ast.NamedExpr: "`:=`",
    ast.Match: "`match` statements",
}
_LITERAL = re.compile(r"""#.*|("{3}|'{3}|["'])(?:\\[\s\S]|[^\\])*?\1""")


class Stop(Exception):
    def __init__(self, line: int, reason: str) -> None:
        self.line, self.reason = line, reason


class Invalid(Stop):
    """Codex is sure to refuse the file."""


class Doubt(Stop):
    """The file may be fine, but what it does cannot be told."""


def parse(text: str, functions: Collection[str]) -> ast.Module:
    """`functions` are those that the host adds to the language."""
    _check_characters(text)
    if re.search(r"\r(?!\n)", text):
        raise Doubt(1, "a lone carriage return is not modelled")
    try:
        with warnings.catch_warnings(action="ignore"):
            module = ast.parse(text)
    except SyntaxError as error:
        is_pythons_own = re.search("unicode|f-string|too many|null bytes|bytes can|unexpected EOF", error.msg)
        raise (Doubt if is_pythons_own else Invalid)(
            error.lineno or 1, f"syntax error: {error.msg}"
        ) from None
    except (ValueError, RecursionError, MemoryError):
        raise Doubt(1, "the file cannot be parsed") from None
    stops = [*_token_faults(text), *_tree_faults(module, functions)]
    if stops:
        raise min(stops, key=lambda stop: (isinstance(stop, Doubt), stop.line))
    return module


def _check_characters(text: str) -> None:
    code = _LITERAL.sub(lambda literal: re.sub(".", "x" if literal[1] else "", literal[0]), text)
    for number, line in enumerate(code.split("\n"), 1):
        # Starlark passes over a tab on a line that holds no code, but not in every position.
        if "\t" in line and line.strip():
            raise Invalid(number, "tabs are not allowed")
        if odd := re.search(r"[^\t -~]", line.removesuffix("\r")):
            name = "a byte-order mark" if odd[0] == "\ufeff" else f"the character {odd[0]!r}"
            raise Invalid(number, f"{name} is not allowed outside a string")


def _token_faults(text: str) -> Iterator[Stop]:
    previous = ""
    try:
        for kind, word, (line, _), _, _ in tokenize.generate_tokens(io.StringIO(text).readline):
            name = tokenize.tok_name[kind]
            if kind == tokenize.NAME and word in _RESERVED:
                yield Invalid(line, f"Starlark has no `{word}`")
            elif name in ("STRING", "FSTRING_START") and previous in ("STRING", "FSTRING_END"):
                yield Invalid(line, "two strings stand side by side, with no comma between them")
            elif name in ("STRING", "FSTRING_START") and not _is_read_alike(word):
                yield Doubt(line, f"the string {word} is of a form that is not modelled")
            elif kind == tokenize.NUMBER and not re.fullmatch(r"0|[1-9]\d*", word):
                yield Doubt(line, f"the number {word} is of a form that is not modelled")
            previous = previous if kind in (tokenize.NL, tokenize.COMMENT) else name
    except (tokenize.TokenError, SyntaxError):
        yield Doubt(1, "the file cannot be parsed")


def _is_read_alike(string: str) -> bool:
    """A raw string keeps the backslash before a quote in Python, and loses it in Starlark."""
    if string[0] == "r":
        return string[1] in "\"'" and not re.search(r"""\\["']""", string)
    return bool(re.match(r"""f?["']""", string)) and "\\N" not in string and "\r" not in string


def _tree_faults(module: ast.Module, functions: Collection[str]) -> Iterator[Stop]:
    nodes = list(ast.walk(module))
    known = {*_GLOBALS, *functions, *bound_names(module)}
    for node in nodes:
        line = getattr(node, "lineno", 1)
        if isinstance(node, ast.Name) and node.id not in known:
            hint = "Codex provides no imports" if node.id == "load" else f"`{node.id}` is not defined"
            yield Invalid(line, hint)
        elif lack := _lacks(node):
            yield Invalid(line, f"Starlark has no {lack}")
        elif isinstance(node, ast.Call):
            names = [keyword.arg for keyword in node.keywords if keyword.arg]
            if len(set(names)) < len(names):
                yield Invalid(line, "an argument is given twice")
        elif isinstance(node, ast.Tuple) and node.elts and node.col_offset == node.elts[0].col_offset:
            last = node.elts[-1]
            if node.lineno == last.end_lineno and node.end_col_offset != last.end_col_offset:
                yield Invalid(line, "a comma ends the statement")


def _lacks(node: ast.AST) -> str | None:
    match node:
        case ast.BinOp(op=ast.Pow()):
            return "`**` operator"
        case ast.Compare(ops=[_, _, *_]):
            return "chained comparisons"
        case ast.Assign(targets=[_, _, *_]):
            return "chained assignments"
        case ast.For(orelse=[_, *_]):
            return "`else` after a loop"
        case ast.For(iter=ast.Tuple(elts=[first, *_]) as items) if _starts_alike(first, items):
            return "loop over a tuple without parentheses"
        case ast.List(elts=items) | ast.Tuple(elts=items) if any(type(item) is ast.Starred for item in items):
            return "`*` inside a list"
    return _ABSENT.get(type(node))


def _starts_alike(one: ast.expr, other: ast.expr) -> bool:
    return (one.lineno, one.col_offset) == (other.lineno, other.col_offset)


def bound_names(tree: ast.AST) -> set[str]:
    """Every name that is given a value anywhere in `tree`."""
    names = set()
    for node in ast.walk(tree):
        match node:
            case ast.Name(id=name, ctx=ast.Store()) | ast.arg(arg=name) | ast.FunctionDef(name=name):
                names.add(name)
    return names
