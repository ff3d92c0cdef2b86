"""Python."""

import ast
import re
import warnings
from collections.abc import Iterator

from tree_sitter import Node

from rulerent.core.rule import Span
from rulerent.syntax.code.frontend import Arm, Catch, Frontend
from rulerent.syntax.code.joined import joined_string
from rulerent.syntax.code.nodes import as_call, field, is_keyword_dict, unwrap
from rulerent.syntax.code.survey import survey_program
from rulerent.syntax.site import MARKS_VARIABLE, NEVER, Edit, Holder, Survey, Watch
from rulerent.syntax.trees import children, parse, span, text
from rulerent.syntax.values import Kind, Value, comma_separated, compiled

_MARK = f"__import__('builtins').open(__import__('os').environ['{MARKS_VARIABLE}'], 'a').write('{{mark}} ')"
# A bare `except` also catches the hook's own `sys.exit`, which is no crash.
_CAUGHT = f"__import__('sys').exc_info()[0] is SystemExit or {_MARK}"
_BROAD = re.compile(
    r"\b(BaseException|Exception|(Key|Index|Lookup|Type|Name|Attribute|Assertion|Import)Error)\b"
)
_KINDS: dict[str, Kind] = {"list": "list", "set": "list", "tuple": "tuple", "dictionary": "map"}


def survey(source: bytes, eager: bool) -> Survey:
    return survey_program(parse("python", source), _FRONTEND, eager)


def check(source: bytes) -> None:
    with warnings.catch_warnings(action="ignore"):
        try:
            compile(source, "rules", "exec", dont_inherit=True)
        except SyntaxError as error:
            raise ValueError(f"{error.msg} at line {error.lineno}") from error
        except MemoryError:
            raise ValueError("it is too complex for Python's parser") from None


def _value(node: Node) -> Value:
    node = unwrap(node)
    if node.type in ("string", "concatenated_string"):
        return _string(node)
    if node.type in _KINDS:
        # `("a")` is a string and `{}` is a dict, so a tuple and a set need help to stay what they are.
        when_empty = (Edit(*span(node), "set()"),) if node.type == "set" else ()
        holder = Holder([], [], lone_item_needs_comma=node.type == "tuple", when_empty=when_empty)
        return comma_separated(_KINDS[node.type], node, children(node), _part, holder)
    if node.type == "expression_list":
        return _bare_tuple(node)
    if joined := joined_string(node, _value):
        return joined
    if (call := as_call(node)) and is_keyword_dict(node):
        return comma_separated("map", node, call.arguments, _keyword)
    if call:
        value = comma_separated("call", node, call.arguments, _part)
        return compiled(value) if call.name == "compile" else value
    simple = node.type in (
        "integer",
        "float",
        "true",
        "false",
        "none",
        "identifier",
        "attribute",
        "unary_operator",
    )
    return Value("atom" if simple else "code", span(node), text(node))


def _bare_tuple(node: Node) -> Value:
    parts = [part for part in children(node) if part.type != "line_continuation"]
    holder = Holder([], [], lone_item_needs_comma=True, when_empty=(Edit(*span(node), "()"),))
    value = comma_separated("tuple", node, parts, _part, holder)
    if "\\\n" in text(node).replace("\r", ""):
        # A deletion could leave a backslash that joins the next statement to this one.
        for item in value.items:
            item.member = None
    return value


def _keyword(node: Node) -> tuple[Value | None, Value]:
    name, value = children(node)[0], children(node)[-1]
    return Value("text", span(name), text(name), never=f"{NEVER}{name.start_byte}"), _value(value)


def _string(node: Node) -> Value:
    content = ""
    for part in children(node) if node.type == "concatenated_string" else [node]:
        # An f-string is read as a plain one: its fields stay, as holes in the pattern.
        plain = re.sub(r"^([rR]?)[fF]", r"\1", text(part))
        try:
            with warnings.catch_warnings(action="ignore"):
                literal = ast.literal_eval(plain)
        except (SyntaxError, ValueError):
            return Value("code", span(node), text(node))
        if isinstance(literal, bytes):
            value = Value("text", span(node), literal.decode(errors="replace"))
            value.never = f"b{value.never}"
            return value
        if not isinstance(literal, str):
            return Value("code", span(node), text(node))
        content += literal.replace("{{", "{").replace("}}", "}") if plain != text(part) else literal
    return Value("text", span(node), content)


def _part(node: Node) -> tuple[Value | None, Value]:
    key, value = field(node, "key", "name"), field(node, "value")
    if key and value and node.type in ("pair", "keyword_argument"):
        return _value(key), _value(value)
    return None, _value(node)


def _arms(node: Node) -> Iterator[Arm]:
    subject = field(node, "subject") if node.type == "match_statement" else None
    for clause in children(field(node, "body")) if subject else []:
        labels = [child for child in children(clause) if child.type == "case_pattern"]
        if subject and len(labels) == 1:
            yield Arm(clause, subject, labels[0], children(field(clause, "consequence")))


def _catches(node: Node) -> Iterator[Catch]:
    guarded = field(node, "body") if node.type == "try_statement" else None
    for clause in children(node):
        if not guarded or clause.type != "except_clause":
            continue
        *caught, body = children(clause)
        if children(body) and (not caught or _BROAD.search(text(caught[0]))):
            first = children(body)[0]
            own_line = first.start_point.row > clause.start_point.row
            indent = (
                text(clause).encode()[: first.start_byte - clause.start_byte].rpartition(b"\n")[2].decode()
            )
            start = Span(first.start_byte, first.start_byte)
            yield Catch(guarded, body, Watch(start, f"{_CAUGHT}\n{indent}" if own_line else f"{_CAUGHT}; "))


def _watch(node: Node, usual: bool) -> Watch:
    return Watch(span(node), f"(lambda v: (v {'or' if usual else 'and'} {_MARK}, v)[1])((", "))")


_FRONTEND = Frontend("False", "True", _value, _arms, _catches, _watch)
