"""The places where a script acts on a test."""

from collections.abc import Callable
from dataclasses import dataclass

from tree_sitter import Node

from rulerent.core.rule import Span
from rulerent.syntax.shell import nodes
from rulerent.syntax.shell.nodes import Link
from rulerent.syntax.shell.terms import Term, terms_of
from rulerent.syntax.trees import children


@dataclass(frozen=True)
class Clause:
    """An `if` or `elif`, or a line such as `test && action`."""

    node: Node
    terms: list[Term]
    body: list[Node]
    otherwise: list[Node]
    on_failure: bool = False
    """The body runs when the tests fail: `test || action`."""

    @property
    def condition(self) -> Span:
        return Span(self.terms[0].link.span.start, self.terms[-1].link.span.end)

    @property
    def is_lone_if(self) -> bool:
        """It has no `elif` and no `else`."""
        return self.node.type == "if_statement" and not _later_clauses(self.node)


def as_if(node: Node) -> Clause | None:
    if node.type not in ("if_statement", "elif_clause"):
        return None
    tests = nodes.between(node, node.children[0].type, "then")
    body = nodes.between(node, "then", "elif_clause", "else_clause", "fi")
    following = (
        node.next_named_sibling if node.type == "elif_clause" else next(iter(_later_clauses(node)), None)
    )
    otherwise = children(following) if following and following.type == "else_clause" else []
    terms = terms_of(nodes.chain(tests[-1])) if tests else []
    return Clause(node, terms, body, otherwise) if terms else None


def as_line(statement: Node, is_action: Callable[[Link], bool]) -> Clause | None:
    links = nodes.chain(statement)
    first = next((index for index, link in enumerate(links) if index and is_action(link)), None)
    if not first:
        return None
    operator = links[first].operator
    last = next(
        (index for index in range(first, len(links)) if links[index].operator != operator), len(links)
    )
    body, otherwise = (
        [part for link in some for part in link.parts] for some in (links[first:last], links[last:])
    )
    return Clause(statement, terms_of(links[:first]), body, otherwise, on_failure=operator == "||")


def _later_clauses(node: Node) -> list[Node]:
    return [child for child in node.children if child.type.endswith("_clause")]
