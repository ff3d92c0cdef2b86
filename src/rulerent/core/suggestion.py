"""What came of generating inputs for a rule."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Literal

from rulerent.core.case import Case
from rulerent.core.counting import count_each
from rulerent.core.outcome import Decision
from rulerent.core.rule import Rule


class Status(StrEnum):
    CONFIRMED = "confirmed"
    """A case was found that is lost without the rule."""
    COVERED = "covered"
    """It fires, but something else decided each input alike."""
    LIKELY_DEAD = "likely-dead"
    UNREACHED = "unreached"
    """It did not fire, but it may need something that no generated input has."""
    NO_LABEL = "no-label"
    """It changes a decision in a way that no label can demand."""
    NO_INPUT = "no-input"
    FAILED = "failed"
    """Trials crashed, timed out, were flaky or had no known answer."""


@dataclass(frozen=True)
class Suggestion:
    policy: str
    rule: Rule
    status: Status
    note: str | None = None
    case: Case | None = None
    """The confirmed case, labelled with what the policy decides today."""
    without: Decision | None = None
    """What the policy decides on that case without the rule."""
    partners: tuple[str, ...] = ()
    tried: tuple[Case, ...] = ()


@dataclass(frozen=True)
class Suggestions:
    rules: tuple[Suggestion, ...]
    file: str | None
    """Where the confirmed cases were written. None if there are none."""
    trials: int
    warnings: tuple[str, ...]

    @property
    def summary(self) -> dict[Status, int]:
        return count_each(Status, (one.status for one in self.rules))


@dataclass(frozen=True)
class Distinction:
    """Whether a generated input tells a rule from its partners."""

    answer: Literal["told-apart", "not-told-apart", "untested"]
    why: str
    tried: int = 0
    case: Case | None = None
    """The input on which the decision changes."""

    @property
    def may_cut(self) -> bool:
        return self.answer == "not-told-apart"
