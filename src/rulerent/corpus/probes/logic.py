"""All, any and not, over three values: an unknown part matters only where it could change the result."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from rulerent.core.probe import Evidence, Predicate, Truth, Unknown


@dataclass(frozen=True)
class AllOf:
    parts: tuple[Predicate, ...]

    def holds(self, evidence: Evidence) -> Truth:
        return negated(some(negated(part.holds(evidence)) for part in self.parts))

    def words(self, subject: str) -> str:
        return " and ".join(_bracketed(part, subject) for part in self.parts)


@dataclass(frozen=True)
class AnyOf:
    parts: tuple[Predicate, ...]

    def holds(self, evidence: Evidence) -> Truth:
        return some(part.holds(evidence) for part in self.parts)

    def words(self, subject: str) -> str:
        return " or ".join(_bracketed(part, subject) for part in self.parts)


@dataclass(frozen=True)
class Not:
    part: Predicate

    def holds(self, evidence: Evidence) -> Truth:
        return negated(self.part.holds(evidence))

    def words(self, subject: str) -> str:
        return f"not ({self.part.words(subject)})"


def negated(truth: Truth) -> Truth:
    return truth if isinstance(truth, Unknown) else not truth


def some(truths: Iterable[Truth]) -> Truth:
    result: Truth = False
    for truth in truths:
        if truth is True:
            return True
        if result is False:
            result = truth
    return result


def leaves(predicate: Predicate | None) -> Iterator[Predicate]:
    match predicate:
        case AllOf(parts) | AnyOf(parts):
            for part in parts:
                yield from leaves(part)
        case Not(part):
            yield from leaves(part)
        case None:
            pass
        case _:
            yield predicate


def _bracketed(part: Predicate, subject: str) -> str:
    return f"({part.words(subject)})" if isinstance(part, AllOf | AnyOf) else part.words(subject)
