"""Shell words, commands and `&&` chains, read from the grammar's nodes."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from tree_sitter import Node

from rulerent.core.rule import Span
from rulerent.syntax.trees import ancestors, children, span, text, walk

_PIECES = re.compile(r"""(?s)\$?'([^']*)'|"((?:\\.|[^"\\])*)"|\\(.)|(.)""")
PRINTED = re.compile(r"\$\(printf '([^'%]+)'\)")
"""A literal that is written with escapes: `$(printf '\\342\\200')`."""
BLANK = r"(?a)\s"
"""To the shell, a no-break space is a part of a word."""
_VARIABLE = re.compile(r"\$\{[^}]*\}|\$\([^)]*\)|\$[A-Za-z_]\w*|\$[\d@*]")


def unquote(word: str) -> str:
    """The text that a word stands for. Expansions stay as they are written."""

    def piece(match: re.Match[str]) -> str:
        if match[2] is not None:
            return re.sub(r'\\([\\"$`])', r"\1", match[2])
        return "" if match[3] == "\n" else match[1] or match[3] or match[4] or ""

    return _PIECES.sub(piece, word)


def has_own_text(word: str) -> bool:
    """False for a word such as `"$pattern"` or `*" $x "*`, which only passes on what a variable holds."""
    if not _VARIABLE.search(word) or word.startswith("'") or PRINTED.search(word):
        return True
    rest = re.sub(r"\\+[a-zA-Z]|\[\[:\w+:\]\]|\[[^\]]*\]", "", _VARIABLE.sub("", word))
    return bool(re.search(r"[^\W_]|(?<![\\?])[<>]", rest))


def split_unquoted(words: str, separator: str) -> list[str]:
    parts, depth = [""], 0
    for match in _PIECES.finditer(words):
        depth += {"(": 1, ")": -1}.get(match[4], 0)
        if match[4] and depth <= 0 and re.fullmatch(separator, match[4]):
            parts.append("")
        else:
            parts[-1] += match[0]
    return parts


def command_name(node: Node) -> str:
    return text(node.child_by_field_name("name")).rpartition("/")[2] if node.type == "command" else ""


def arguments(command: Node) -> list[Node]:
    return command.children_by_field_name("argument")


def is_test(node: Node) -> bool:
    return node.type == "test_command" or command_name(node) == "test"


def expanded_in(words: str) -> list[str]:
    return re.findall(r"(?<!\\)\$\{?[!#]?([A-Za-z_]\w*)", words)


def names_read(node: Node) -> list[str]:
    """The variables that a node reads itself. The grammar does not look into a regex or a glob."""
    if node.type in ("regex", "extglob_pattern"):
        return expanded_in(re.sub(r"'[^']*'", "", text(node)))
    return [text(node)] if _is_read(node) else []


def names_used(node: Node) -> list[str]:
    """The function that a node calls, or the variables that it reads."""
    return [command_name(node)] if node.type == "command" else names_read(node)


def default_set_by(node: Node) -> str:
    """The variable in `: "${NAME:=default}"`, which is an assignment."""
    found = re.fullmatch(r"""(?s): +"?\$\{(\w+):?=.*\}"?""", text(node)) if node.type == "command" else None
    return found[1] if found and len(arguments(node)) == 1 else ""


def variables(node: Node) -> list[str]:
    """The names that are read within a node."""
    return [name for inner in walk(node) for name in names_read(inner)]


def _is_read(node: Node) -> bool:
    parent = node.parent if node.type == "variable_name" else None
    if parent is None or parent.type in ("variable_assignment", "for_statement", "declaration_command"):
        return False
    is_default = parent.type == "expansion" and "=" in text(node.next_sibling)
    return not (is_default and any(default_set_by(outer) == text(node) for outer in ancestors(node)))


def enclosing_function(node: Node) -> Node | None:
    return next((outer for outer in ancestors(node) if outer.type == "function_definition"), None)


def is_captured(node: Node) -> bool:
    return any(outer.type in ("command_substitution", "process_substitution") for outer in ancestors(node))


def scopes_of(node: Node) -> tuple[str, ...]:
    function = enclosing_function(node)
    return (text(function.child_by_field_name("name")),) if function else ()


def between(node: Node, first: str, *last: str) -> list[Node]:
    """The statements of a compound command that follow the keyword `first`, up to one of `last`."""
    found, inside = [], False
    for child in node.children:
        if inside and child.type in last:
            break
        if inside and child.is_named and child.type != "comment":
            found.append(child)
        inside = inside or child.type == first
    return found


@dataclass
class Link:
    """One pipeline of a chain, and the `&&` or `||` before it."""

    operator: str
    parts: list[Node] = field(default_factory=list)

    @property
    def span(self) -> Span:
        return Span(self.parts[0].start_byte, span(self.parts[-1]).end)

    def walk(self) -> Iterator[Node]:
        return (node for part in self.parts for node in walk(part))


def chain(node: Node) -> list[Link]:
    """Read by its tokens, since the grammar lets a redirection or a pipe swallow the `&&` before it."""
    links = [Link("")]

    def add(current: Node) -> None:
        if current.type in ("list", "pipeline", "redirected_statement"):
            for child in current.children:
                add(child)
        elif current.type in ("&&", "||"):
            links.append(Link(current.type))
        elif current.is_named and current.type != "comment":
            links[-1].parts.append(current)

    add(node)
    return [link for link in links if link.parts]


def statements(node: Node) -> Iterator[Node]:
    """Every whole statement below a node, other than the conditions of `if` and `while`."""
    for outer in walk(node):
        if outer.type in ("if_statement", "elif_clause"):
            yield from between(outer, "then", "elif_clause", "else_clause", "fi")
        elif outer.type == "case_item":
            yield from between(outer, ")")
        elif outer.type in ("program", "do_group", "else_clause", "subshell", "command_substitution") or (
            outer.type == "compound_statement" and outer.children[0].type == "{"
        ):
            yield from children(outer)


def loops_over(loop: Node, node: Node) -> bool:
    """Whether `node` is among the words of a `for`, and not in its body."""
    return loop.type == "for_statement" and node.end_byte <= children(loop)[-1].start_byte


def case_label(arm: Node) -> Span:
    """The patterns of a `case` arm, without its brackets."""
    close = next((child.start_byte for child in arm.children if child.type == ")"), arm.start_byte)
    return Span(min(arm.start_byte + text(arm).startswith("("), close), close)
