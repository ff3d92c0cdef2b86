"""Reads what a shell test looks for in the input."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from tree_sitter import Node

from rulerent.core.rule import Span
from rulerent.syntax import words
from rulerent.syntax.shell import nodes
from rulerent.syntax.shell.nodes import Link
from rulerent.syntax.sought import Sought
from rulerent.syntax.trees import span, text, walk

_GREPS = frozenset({"grep", "egrep", "fgrep", "ggrep", "rg"})
_TAKES_VALUE = re.compile(r"-[a-zA-Z]*[mABCf]")
# Options that grep takes without a value. Any other word that starts with a dash makes it fail.
_OPTION = re.compile(
    r"-[EFGPiyvwxcLloqsbHhnTZzarRUI]+([mABC]\d*|[ef])?|-([mABC]\d*|\d+|[ef])|--(quiet|silent|ignore-case|count"
    r"|invert-match|(extended|perl|basic|word|line)-regexp|fixed-strings|only-matching|text|null-data|recursive|\w[\w-]*=.*)"
)


@dataclass(frozen=True)
class Grep:
    patterns: list[Node]
    inverted: bool
    guarded: bool
    """The pattern follows `-e` or `--`, so it may start with a dash."""


def as_grep(command: Node) -> Grep | None:
    if nodes.command_name(command) not in _GREPS:
        return None
    listed = nodes.arguments(command)
    patterns: list[Node] = []
    inverted, guarded, index = False, False, 0
    while index < len(listed):
        word = text(listed[index])
        index += 1
        if word == "--":
            return Grep(patterns or listed[index : index + 1], inverted, True)
        if not _OPTION.fullmatch(word):
            return Grep(patterns or [listed[index - 1]], inverted, guarded)
        inverted |= word == "--invert-match" or (word[1] != "-" and "v" in word)
        if word[1] != "-" and word[-1] in "ef":
            patterns += listed[index : index + 1]
            guarded = True
        if word[1] != "-" and (word[-1] == "e" or _TAKES_VALUE.fullmatch(word)):
            index += 1
    return Grep(patterns, inverted, guarded)


def dash_trap(pattern: str) -> str | None:
    """Why grep can never match this pattern when nothing stands before it."""
    if pattern.startswith("-") and pattern != "-" and not pattern.startswith(("-e", "--regexp")):
        return "grep reads a pattern that starts with a dash as an option; put `--` or `-e` before it"
    return None


@dataclass(frozen=True)
class Comparison:
    left: Span
    operator: str
    right: Span


def comparisons(test: Node) -> Iterator[Comparison]:
    """Each `=`, `!=` and `=~` of a `[ ]` or `[[ ]]`. The grammar does not show where an operand ends."""
    source = test.text or b""
    for node in walk(test):
        for operator in node.children:
            if operator.type in ("=", "==", "!=", "=~") and (left := operator.prev_sibling):
                while left.type in ("binary_expression", "unary_expression"):
                    left = left.children[-1]
                rest = source[operator.end_byte - test.start_byte :].decode(errors="surrogateescape")
                word = nodes.split_unquoted(rest.lstrip(), r"\s")[0]
                start = operator.end_byte + len(rest) - len(rest.lstrip())
                yield Comparison(
                    span(left), operator.type, Span(start, start + len(word.encode(errors="surrogateescape")))
                )


def is_negated(link: Link) -> bool:
    """Whether the link succeeds when its pattern is absent."""
    flips = sum(part.type == "negated_command" for part in link.parts)
    for node in link.walk():
        if node.type == "test_command":
            inside = text(node).lstrip("[ ")
            flips += inside.startswith(("! ", "-z ")) + bool(re.search(r' != |(-eq| =|==) "?0"? ', inside))
    greps = [grep for part in link.parts if (grep := as_grep(part))]
    return bool((flips + bool(greps and greps[-1].inverted)) % 2)


def sought(link: Link, source: bytes, functions: dict[str, Node], assigned: dict[str, list[Node]]) -> Sought:
    """What one link tests for. A variable stands for the grep that was last assigned to it."""
    found = Sought(negative=is_negated(link))
    in_function = nodes.enclosing_function(link.parts[0]) is not None
    for node in link.walk():
        if grep := as_grep(node):
            _add_grep(found, grep, [name for part in link.parts for name in nodes.variables(part)][:1])
        elif nodes.command_name(node) in functions and not words.names_logging(nodes.command_name(node)):
            for argument in nodes.arguments(node):
                if nodes.has_own_text(text(argument)):
                    found.add(nodes.unquote(text(argument)), [])
        elif node.type == "test_command" or text(node).startswith("(("):
            size = re.search(r"\$\{#\w+\}\"? +(?:-g[te]|>=?) +\"?(\d+)", text(node))
            found.strong |= bool(size and int(size[1]) > 4)
            for comparison in comparisons(node) if node.type == "test_command" else ():
                left, right = (
                    source[start:end].decode(errors="replace")
                    for start, end in (comparison.left, comparison.right)
                )
                if nodes.has_own_text(right) and not nodes.unquote(right).isdigit():
                    found.add(
                        right if comparison.operator == "=~" else nodes.unquote(right),
                        subject_names(left, in_function),
                    )
            for name in (
                nodes.variables(node)
                if not found.patterns and re.search(r"-(n|z|gt|ge|eq|ne) ", text(node))
                else ()
            ):
                earlier = [value for value in assigned.get(name, []) if value.end_byte <= node.start_byte]
                for grep in filter(None, map(as_grep, walk(earlier[-1]))) if earlier else ():
                    _add_grep(found, grep, [])
    return found


def subject_names(word: str, in_function: bool) -> list[str]:
    """What is being tested. `$1` is the command line at the top of a script, and `${X:-0}` a setting."""
    if not in_function and re.search(r"\$\{?\d", word):
        return ["argv"]
    return ["env"] * (":-" in word) + re.findall(r"\$[{(]?(\w+)", word)[:1]


def _add_grep(found: Sought, grep: Grep, subject: list[str]) -> None:
    for pattern in grep.patterns:
        if nodes.has_own_text(text(pattern)) and pattern.type != "process_substitution":
            content = nodes.unquote(text(pattern))
            found.add(content, subject)
            found.dead = found.dead or (None if grep.guarded else dash_trap(content))
