"""Texts that a pattern is seen to match: the plainest, and one for each other choice that it offers."""

import random
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import islice

from rulerent.syntax.patterns.fillers import Fill, completed
from rulerent.syntax.patterns.readings import Reading
from rulerent.syntax.patterns.tree import ODD, Choice, Group, Later, Node, tree_of

Pick = tuple[Choice, int]
Picks = Mapping[Choice, int]

_MOST_PICKS = 1500
_MOST_REPAIRS = 40
_EDGES = (("", ""), ("app", ""), ("", "example"), ("", " example"), ("app", "example"), ("ls ", ""))
"""What a boundary or a look-around at either end may need."""


@dataclass(frozen=True)
class Sample:
    text: str
    cost: int
    """How far it is from what a person would write."""
    branches: frozenset[Pick] = frozenset()
    """The alternatives and optional parts that it goes through."""


class Sampler:
    def __init__(self, reading: Reading) -> None:
        self._reading = reading
        self._tree = tree_of(reading.source)
        self._routes = dict(_routes(self._tree.nodes, {}, set()))
        self.branches = frozenset(pick for pick in self._routes if pick[0].options[pick[1]].is_branch)

    @cached_property
    def plain(self) -> list[Sample]:
        """The plainest first."""
        return self._varied(odd=False)

    @cached_property
    def odd(self) -> list[Sample]:
        """With tabs, long runs, punctuation and the like."""
        return self._varied(odd=True)

    @property
    def stem(self) -> str | None:
        """The plainest text, with nothing added to complete it."""
        return next((sample.text for sample in reversed(self._verified(self._base))), None)

    @property
    def avoided(self) -> list[str]:
        """Texts that stop the pattern from matching."""
        routes = ((nodes, dict(_routes(nodes, {}, set()))) for nodes in self._tree.avoided)
        texts = (
            _Writing(nodes, picks).text
            for nodes, found in routes
            for picks in ({}, *(route for (one, at), route in found.items() if one.options[at].is_branch))
        )
        return [text for text in dict.fromkeys(texts) if text.strip()]

    def mixed(self, count: int) -> Iterator[Sample]:
        """With several choices varied at once. The same on every run."""
        chance, routes = random.Random(0), list(self._routes.values())
        for _ in range(count if routes else 0):
            picks = dict(self._base)
            for route in chance.choices(routes, k=chance.randint(2, 5)):
                picks |= route
            yield from self._verified(picks)

    @cached_property
    def _base(self) -> Picks:
        return self._repaired({}, {}) or {}

    def _varied(self, odd: bool) -> list[Sample]:
        wanted = [route for (one, at), route in self._routes.items() if (one.options[at].cost >= ODD) == odd]
        found: dict[tuple[str, frozenset[Pick]], Sample] = {}
        for route in [{}, *wanted[:_MOST_PICKS]]:
            picks = {**self._base, **route}
            samples = self._verified(picks)
            if not samples and not odd:
                samples = self._verified(self._repaired(self._base, route) or picks)
            for sample in samples:
                found.setdefault((sample.text, sample.branches), sample)
        return sorted(found.values(), key=lambda sample: sample.cost)

    def _repaired(self, base: Picks, kept: Picks) -> Picks | None:
        """The picks, with one more change if the text does not match without it."""
        changes = (route for (one, at), route in self._routes.items() if at and one.options[at].cost < ODD)
        attempts = ({**base, **change, **kept} for change in ({}, *islice(changes, _MOST_REPAIRS)))
        return next((picks for picks in attempts if self._verified(picks)), None)

    def _verified(self, picks: Picks) -> list[Sample]:
        writing = _Writing(self._tree.nodes, picks)
        cost = sum(one.options[at].cost for one, at in writing.taken)
        branches = self.branches & writing.taken
        padded = (f"{lead}{writing.text}{tail}" for lead, tail in _EDGES)
        text = next((text for text in padded if text.strip() and self._reading.matches(text)), None)
        if text is None:
            return []
        cost += 3 * (text.count('"') % 2 + text.count("'") % 2 + ("  " in text or " - " in text))
        whole = completed(text)
        if whole != text and self._reading.matches(whole):
            return [Sample(whole, cost, branches), Sample(text, cost + 2, branches)]
        return [Sample(text, cost, branches)]


@lru_cache(maxsize=4096)
def sampler(reading: Reading) -> Sampler:
    return Sampler(reading)


def _routes(nodes: list[Node], way: Picks, seen: set[Choice]) -> Iterator[tuple[Pick, Picks]]:
    """Each option, with the picks that lead to it."""
    for node in nodes:
        if isinstance(node, Choice) and node not in seen:
            seen.add(node)
            for at, option in enumerate(node.options):
                route = {**way, node: at}
                yield (node, at), route
                yield from _routes(option.nodes, route, seen)
        elif isinstance(node, Group | Later):
            yield from _routes(node.nodes or [], way, seen)


class _Writing:
    _MOST_PIECES = 50_000

    def __init__(self, nodes: list[Node], picks: Picks) -> None:
        self.taken: set[Pick] = set()
        self._picks = picks
        self._pieces: list[str | Fill] = []
        self._groups: dict[int, list[str | Fill]] = {}
        self._later: list[Later] = []
        self._add(nodes)
        for later in self._later:
            self._add(later.nodes)
        self.text = ""
        for at, piece in enumerate(self._pieces):
            if isinstance(piece, Fill):
                after = "".join(one for one in self._pieces[at + 1 : at + 12] if isinstance(one, str))
                piece = piece.between(self.text[-200:], after)
            self.text += piece

    def _add(self, nodes: list[Node]) -> None:
        for node in nodes:
            if len(self._pieces) > self._MOST_PIECES:
                return
            if isinstance(node, Choice):
                at = self._picks.get(node, 0)
                self.taken.add((node, at))
                self._add(node.options[at].nodes)
            elif isinstance(node, Later):
                self._later.append(node)
            elif not isinstance(node, Group):
                self._pieces.append(node)
            elif node.nodes is None:
                self._pieces += self._groups.get(node.number, [])
            else:
                start = len(self._pieces)
                self._add(node.nodes)
                self._groups[node.number] = self._pieces[start:]
