"""JavaScript and TypeScript."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from rulerent.core.rule import Span
from rulerent.syntax.code.frontend import Arm, Catch, Frontend
from rulerent.syntax.code.joined import joined_string
from rulerent.syntax.code.nodes import as_call, field, unwrap
from rulerent.syntax.code.survey import survey_program
from rulerent.syntax.site import MARKS_VARIABLE, NEVER, Survey, Watch
from rulerent.syntax.trees import children, parse, span, text
from rulerent.syntax.values import Value, comma_separated, compiled

# One expression for CommonJS and for modules; `eval` keeps it from a type checker.
_MARK = (
    "eval(\"(process.getBuiltinModule?.('fs') ?? require('fs'))"
    f".appendFileSync(process.env.{MARKS_VARIABLE}, '{{mark}} ')\")"
)
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}


def survey(source: bytes, eager: bool) -> Survey:
    return survey_program(parse("javascript", source), _FRONTEND, eager)


def survey_typescript(source: bytes, eager: bool) -> Survey:
    return survey_program(parse("typescript:language_typescript", source), _FRONTEND, eager)


def _value(node: Node) -> Value:
    node = unwrap(node)
    if node.type in ("string", "template_string"):
        return Value("text", span(node), _unescape(text(node)[1:-1]))
    if node.type == "regex":
        never = f"/{NEVER}/{text(field(node, 'flags'))}"
        return Value("regex", span(node), text(field(node, "pattern")), never=never)
    if node.type in ("array", "object"):
        return comma_separated("list" if node.type == "array" else "map", node, children(node), _part)
    if joined := joined_string(node, _value):
        return joined
    if call := as_call(node):
        if call.name == "raw" and call.arguments:
            return Value("text", span(node), text(call.arguments[0])[1:-1])
        value = comma_separated("call", node, call.arguments, _part)
        return compiled(value) if call.name == "RegExp" else value
    simple = node.type in (
        "number",
        "true",
        "false",
        "null",
        "identifier",
        "member_expression",
        "unary_expression",
    )
    return Value("atom" if simple else "code", span(node), text(node))


def _unescape(content: str) -> str:
    def character(match: re.Match[str]) -> str:
        digits = match[1] or match[2] or match[3]
        return chr(min(int(digits, 16), 0x10FFFF)) if digits else _ESCAPES.get(match[4], match[4])

    return re.sub(r"(?s)\\(?:u\{([\da-fA-F]+)\}|u([\da-fA-F]{4})|x([\da-fA-F]{2})|(.))", character, content)


def _part(node: Node) -> tuple[Value | None, Value]:
    key, value = field(node, "key"), field(node, "value")
    if key and value and node.type == "pair":
        is_bare = key.type == "property_identifier"
        return Value("text", span(key), text(key)) if is_bare else _value(key), _value(value)
    return None, _value(node)


def _arms(node: Node) -> Iterator[Arm]:
    subject = field(node, "value") if node.type == "switch_statement" else None
    cases = children(field(node, "body")) if subject else []
    for index, case in enumerate(cases):
        if subject and (label := field(case, "value")):
            bodies = (later.children_by_field_name("body") for later in cases[index:])
            yield Arm(case, subject, label, next((body for body in bodies if body), []))


def _catches(node: Node) -> Iterator[Catch]:
    guarded, clause = field(node, "body"), field(node, "handler")
    if node.type == "try_statement" and guarded and clause and (body := field(clause, "body")):
        yield Catch(guarded, body, Watch(Span(body.start_byte + 1, body.start_byte + 1), f"{_MARK};"))
    call = as_call(node)
    if call and call.name == "catch" and call.receiver and len(call.arguments) == 1:
        [handler] = call.arguments
        yield Catch(call.receiver, handler, Watch(span(handler), f"((h) => (e) => ({_MARK}, h(e)))(", ")"))


def _watch(node: Node, usual: bool) -> Watch:
    return Watch(span(node), f"((v) => (v {'||' if usual else '&&'} {_MARK}, v))((", "))")


_FRONTEND = Frontend("false", "true", _value, _arms, _catches, _watch)
