"""What `gate --record` accepts, and the gate then holds a project to."""

from dataclasses import dataclass
from typing import Literal

from rulerent.core.case import Label
from rulerent.core.verdict import Verdict

LOCK_NAME = "rulerent.lock"
RuleKind = Literal["code", "entry", "prose"]
"""A rule of a hook or a command; a permission entry; a rule of the pile."""
NO_POLICY, EXCLUDED, UNREAD = "no-policy", "excluded", "unread"
"""The reasons of rules that are known to the lock, but that nothing measures."""


@dataclass(frozen=True)
class Sampled:
    """What a prose verdict rests on. It cannot be measured again without a model."""

    model: str
    date: str
    with_rule: str
    """Passes of those scored, as `18/20`."""
    without_rule: str
    probes_hash: str
    model_hash: str
    pile_hash: str


@dataclass(frozen=True, kw_only=True)
class LockedRule:
    """It is known by `hash`. Its id, file and text are there for the reader of a diff."""

    kind: RuleKind
    policy: str | None = None
    file: str
    id: str
    verdict: Verdict
    reason: str | None = None
    text: str
    hash: str
    sampled: Sampled | None = None
    kept: tuple[str, ...] | None = None
    """The entries of `keep` that name it in full. They do not pass to a rule that takes its place."""


@dataclass(frozen=True)
class LockedCase:
    policy: str
    id: str
    label: Label
    outcome: Literal["right", "indeterminate"]
    hash: str
    """Of its input."""


@dataclass(frozen=True)
class KnownError:
    file: str
    code: str
    text: str
    hash: str


@dataclass(frozen=True)
class Ceiling:
    agent: str
    tokens: int


@dataclass(frozen=True)
class Load:
    """One file's part of a ceiling. It only serves to name the file that has grown."""

    agent: str
    file: str
    tokens: int


@dataclass(frozen=True)
class Lock:
    prose: bool
    """Whether [prose] was configured."""
    policies: tuple[str, ...]
    ceilings: tuple[Ceiling, ...]
    loads: tuple[Load, ...]
    errors: tuple[KnownError, ...]
    rules: tuple[LockedRule, ...]
    cases: tuple[LockedCase, ...]
