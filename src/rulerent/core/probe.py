"""A work request for a model, with the predicate that scores the reply."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol

from rulerent.core.effect import ProbeClass
from rulerent.core.reply import Reply, Work
from rulerent.core.request import Task


@dataclass(frozen=True)
class Unknown:
    """Neither true nor false."""

    why: str

    def __bool__(self) -> bool:
        raise TypeError("An unknown truth must not be taken for a pass or a fail.")


Truth = bool | Unknown


@dataclass(frozen=True)
class Evidence:
    """What a predicate looks at."""

    text: str | Unknown
    work: Work = field(default_factory=Work)


class Predicate(Protocol):
    def holds(self, evidence: Evidence) -> Truth: ...

    def words(self, subject: str) -> str:
        """A clause in plain English. `subject` names the text that it reads."""


@dataclass(frozen=True)
class Probe:
    id: str
    rule: tuple[str, ...]
    """As written: ids, or quotes."""
    ask: str
    pass_if: Predicate
    indeterminate_if: Predicate | None = None
    borderline_if: Predicate | None = None
    good: tuple[Reply, ...] = ()
    bad: tuple[Reply, ...] = ()
    task: Task | None = None
    declared_class: ProbeClass | None = None
    drafted_by: str | None = None
    """The model that wrote it, until a person accepts it."""
    written: Mapping[str, Any] = field(default_factory=dict, compare=False, repr=False)
    """Its table, as the file has it."""
    file: str = field(default="", compare=False)
    line: int = field(default=1, compare=False)
