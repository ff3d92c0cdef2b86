"""What passes between the client and a station. Rules compare by identity, so they go by their ids."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from rulerent.core.case import Case
from rulerent.core.errors import InputError, MeasurementError, RulerentError
from rulerent.core.outcome import Outcome
from rulerent.policies.policy import Variant
from rulerent.project.config import PolicyConfig


@dataclass(frozen=True)
class Job:
    """All that a station needs."""

    tree: bytes
    folder_name: str
    policies: Sequence[PolicyConfig]
    contents: Mapping[str, bytes]
    """The files under test, as the client read them."""
    rule_ids: Mapping[str, Sequence[str]]
    placeholders: Mapping[str, str]
    words: Sequence[str]
    """Those in the policies' commands and code, any of which may name a program."""
    own_files: Collection[str]
    """The corpora and the like. They count for the cache only once a trial has read them."""
    lacks_links: bool
    """The tree lacks something that the client reaches through a link."""
    lease: float
    """The seconds after which a station that hears nothing takes the client for dead."""


@dataclass(frozen=True)
class Trial:
    policy: str
    case: Case
    removed: tuple[str, ...]
    variant: Variant
    """Without its `removed`."""


def trial_of(policy: str, case: Case, variant: Variant) -> Trial:
    removed = tuple(rule.id for rule in variant.removed)
    return Trial(policy, case, removed, replace(variant, removed=frozenset()))


@dataclass(frozen=True)
class Tried:
    outcome: Outcome
    read: Collection[str]
    """Those of the job's `own_files` that the station's trials have read so far."""


@dataclass(frozen=True)
class SyntaxCheck:
    policy: str
    rule: str


Order = Trial | SyntaxCheck


@dataclass(frozen=True)
class Refusal:
    """An error in a station, in a form that can travel."""

    message: str
    slug: str
    is_input: bool = False

    def error(self, worker: str) -> RulerentError:
        if self.is_input:
            return InputError(self.message, slug=self.slug)
        return MeasurementError(f"On worker {worker}: {self.message}", slug=self.slug)


@dataclass(frozen=True)
class Reply:
    worker: str
    station: str | None
    """None where there is none, or it ended before it had answered."""
    answer: Any = None
