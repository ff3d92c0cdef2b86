"""Rules that a string holds: one pattern, a list of words, or a table of lines."""

import re

from tree_sitter import Node

from rulerent.core.rule import Span
from rulerent.syntax import words
from rulerent.syntax.lines import NEWLINE, has_names, piece_sites
from rulerent.syntax.shell import nodes
from rulerent.syntax.shell.variables import Variables
from rulerent.syntax.site import NEVER, Edit, Site
from rulerent.syntax.trees import extent, span, text, walk


def string_sites(variables: Variables, assignment: Node, name: str, value: Node, eager: bool) -> list[Site]:
    if not eager and words.names_plumbing(name, variables.is_searched(name)):
        return []
    if text(value).lstrip('"').startswith("$(cat"):
        bodies = [inner for inner in walk(value) if inner.type == "heredoc_body"]
        return heredoc_sites(variables, bodies[0], name, eager) if bodies else []
    is_computed = any(inner.type in ("command_substitution", "arithmetic_expansion") for inner in walk(value))
    if is_computed and not nodes.PRINTED.fullmatch(text(value).strip('"')):
        return []
    region, quote = _content(value)
    raw = variables.script.text(region)
    content = nodes.unquote(quote + raw + quote)
    if not nodes.has_own_text(quote + raw) or words.is_vocabulary(content) or content.isdigit():
        return []
    direct = variables.direct_roles(name)
    if "\n" in content.strip() or ("pattern" not in direct and direct & {"looped", "read", "searched"}):
        return _pieces(variables, assignment, name, region, quote, eager)
    if not eager and not _is_pattern(variables, assignment, name, content):
        return []

    # `P="$P|more"` adds to a pattern. Only the addition is this rule.
    added_to = re.match(rf"(\$\{{?{re.escape(name)}\}}?)?\|", raw)
    head, tail = added_to[0] if added_to else "", "|" if re.search(r"(?<!\\)\|$", raw) else ""
    pattern = content[len(head) : len(content) - len(tail)]
    place = variables.place(assignment, name)
    site = Site(
        span(assignment),
        "constant",
        name=None if head else name,
        scopes=place.scopes,
        patterns=(pattern,),
        direction=place.direction,
        disable=(Edit(*region, head + NEVER + tail),),
        dead=None if head else variables.why_dead(name, pattern),
    )
    return [site]


def heredoc_sites(variables: Variables, body: Node, name: str, eager: bool) -> list[Site]:
    return _pieces(variables, body, name, extent(body), "'", eager)


def _is_pattern(variables: Variables, assignment: Node, name: str, content: str) -> bool:
    is_path = re.match(r"\$\{?\w+\}?/", content)
    if (
        is_path
        or words.is_weak(content)
        or words.names_bookkeeping(name)
        or variables.is_fragment(name, content)
    ):
        return False
    if words.names_handle(name) and not words.looks_like_regex(content):
        return False
    roles = variables.roles(name)
    used_elsewhere = not variables.script.uses[name] and not nodes.enclosing_function(assignment)
    likely = words.looks_like_regex(content) or (
        words.names_rules(name) and not words.looks_like_prose(content)
    )
    return "pattern" in roles or (likely and (used_elsewhere or "passed" in roles))


def _pieces(variables: Variables, node: Node, name: str, region: Span, quote: str, eager: bool) -> list[Site]:
    script, roles = variables.script, variables.roles(name)
    content = script.text(region)
    is_split = variables.splits_on_bar and ("read" in roles or node.type == "heredoc_body")
    named = has_names(content.splitlines(), fewest=1 if is_split and words.looks_like_regex(content) else 2)
    named &= variables.splits_on_bar or not roles or "passed" in roles
    likely = words.names_rules(name) and (roles or not script.uses[name])
    if not (eager or named or likely or roles & {"pattern", "searched"}):
        return []
    separator = NEWLINE if named or node.type == "heredoc_body" else _separator(variables, name, content)
    place = variables.place(node, name)
    sites = piece_sites(
        script.source, region, separator, place, lambda raw: nodes.unquote(quote + raw + quote), named
    )
    return sites if eager or not words.is_routing([site.patterns[0] for site in sites], name) else []


def _separator(variables: Variables, name: str, content: str) -> bytes:
    """What the script splits the string on."""
    source, direct = variables.script.source, variables.direct_roles(name)
    if "\n" in content.strip() and ("looped" not in direct or b"IFS=$'\\n'" in source):
        return NEWLINE
    for mark in (re.escape(mark).encode() for mark in ":,|;" if mark in content):
        if re.search(rb"""(IFS=|tr |//)\$?['"\\]?""" + mark, source):
            return mark
    if "read" in direct and not re.search(rb"read -\w*a|tr ['\"] ", source):
        return NEWLINE
    if re.search(r"\s", content):
        return rb"(?:\s|\\\n)+"
    return rb"[:,]" if "searched" in direct else NEWLINE


def _content(value: Node) -> tuple[Span, str]:
    """The inside of a string, or the default in `"${SETTING:-default}"`, and the quote that it stands in."""
    raw = value.text or b""
    quote = raw[:1] if len(raw) > 1 and raw[:1] == raw[-1:] and raw[:1] in (b"'", b'"') else b""
    start, raw = value.start_byte + len(quote), raw[len(quote) : len(raw) - len(quote)]
    if quote != b"'" and nodes.PRINTED.fullmatch(raw.decode(errors="replace")):
        return Span(start + raw.index(b"'") + 1, start + raw.rindex(b"'")), "'"
    if quote != b"'" and (default := re.fullmatch(rb"""(?s)\$\{\w+:?[-=](["']?)(.*)\1\}""", raw)):
        return Span(start + default.start(2), start + default.end(2)), (default[1] or quote).decode()
    return Span(start, start + len(raw)), quote.decode()
