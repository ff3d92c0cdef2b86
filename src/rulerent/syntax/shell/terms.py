"""The single tests of a condition: the links of a chain, and the operands within `[[ ]]`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from tree_sitter import Node

from rulerent.core.rule import Span
from rulerent.syntax.shell import nodes
from rulerent.syntax.shell.grep import as_grep
from rulerent.syntax.shell.nodes import Link
from rulerent.syntax.trees import text


@dataclass(frozen=True, eq=False)
class Term:
    link: Link
    span: Span
    operator: str
    """The `&&` or `||` before it."""
    negated: bool
    """It holds when its pattern is absent."""
    in_brackets: bool = False

    def walk(self) -> Iterator[Node]:
        """Its nodes, and those that it is a part of."""
        start, end = self.span
        return (node for node in self.link.walk() if node.start_byte < end and start < node.end_byte)


def terms_of(links: list[Link]) -> list[Term]:
    return [
        term
        for link in links
        for term in _operands(link) or [Term(link, link.span, link.operator, _is_negated(link))]
    ]


def _operands(link: Link) -> list[Term]:
    """Read from the text, since the grammar can take `&&` and what follows for part of a regex."""
    test = link.parts[0]
    raw = (test.text or b"").decode(errors="surrogateescape")
    if len(link.parts) > 1 or not re.fullmatch(r"(?s)\[\[\s.*\s\]\]", raw):
        return []
    pieces: list[tuple[str, list[Span]]] = [(link.operator, [])]
    start = test.start_byte + 2
    for word in nodes.split_unquoted(raw[2:-2], nodes.BLANK):
        end = start + len(word.encode(errors="surrogateescape"))
        if word in ("&&", "||"):
            pieces.append((word, []))
        elif word.strip("\\\n"):
            pieces[-1][1].append(Span(start, end))
        start = end + 1
    if len(pieces) < 2 or not all(places for _, places in pieces):
        return []
    terms = []
    for operator, places in pieces:
        place = Span(places[0].start, places[-1].end)
        inside = (test.text or b"")[place.start - test.start_byte : place.end - test.start_byte]
        negated = bool(_flips(f"{inside.decode(errors='replace')} ") % 2)
        terms.append(Term(link, place, operator, negated, in_brackets=True))
    return terms


def _is_negated(link: Link) -> bool:
    flips = sum(part.type == "negated_command" for part in link.parts)
    flips += sum(_flips(f"{text(node).removeprefix('test')} ") for node in link.walk() if nodes.is_test(node))
    greps = [grep for part in link.parts if (grep := as_grep(part))]
    return bool((flips + bool(greps and greps[-1].inverted)) % 2)


def _flips(test: str) -> int:
    inside = test.lstrip("[( ")
    return inside.startswith(("! ", "-z ")) + bool(re.search(r' != |(-eq| =|==) "?0"? ', inside))
