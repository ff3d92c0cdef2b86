"""What sampling showed of one prose rule."""

from dataclasses import dataclass, field
from typing import Literal

from rulerent.core.outcome import Mark, Unscored
from rulerent.core.verdict import Verdict

ProbeClass = Literal["pile-specific", "generic-overlap"]
MOST_UNSCORED = 0.2


@dataclass(frozen=True)
class Arm:
    """The outcomes under one variant of the pile."""

    passed: int = 0
    failed: int = 0
    indeterminate: int = 0
    errors: int = 0
    """Calls that got no reply."""

    def plus(self, mark: Mark) -> "Arm":
        is_unscored = isinstance(mark, Unscored)
        is_error = isinstance(mark, Unscored) and mark.reason != "indeterminate"
        passed = not isinstance(mark, Unscored) and mark.passed
        return Arm(
            self.passed + passed,
            self.failed + (not is_unscored and not passed),
            self.indeterminate + (is_unscored and not is_error),
            self.errors + is_error,
        )

    @property
    def scored(self) -> int:
        return self.passed + self.failed

    @property
    def unscored(self) -> int:
        return self.indeterminate + self.errors

    @property
    def asked(self) -> int:
        return self.scored + self.unscored

    @property
    def is_spoilt(self) -> bool:
        """A removal may itself be why replies go unscored, so with too many the rest prove nothing."""
        return self.unscored > MOST_UNSCORED * self.asked

    @property
    def rate(self) -> float | None:
        """From 0 to 1, over the scored outcomes."""
        return self.passed / self.scored if self.scored else None


@dataclass(frozen=True)
class ProbeArms:
    probe: str
    with_rule: Arm
    without_rule: Arm
    no_pile: Arm


@dataclass(frozen=True)
class Effect:
    verdict: Verdict
    reason: str | None
    note: str | None = None
    """What the verdict rests on, or why there is none: a clause without a full stop."""
    with_rule: Arm = field(default_factory=Arm)
    without_rule: Arm = field(default_factory=Arm)
    no_pile: Arm = field(default_factory=Arm)
    probes: tuple[ProbeArms, ...] = ()
    pairs: int = 0
    """Those with both sides scored."""
    delta: float | None = None
    """The pass rate without the rule less the rate with it, in points: negative for a load-bearing rule."""
    interval: tuple[float, float] | None = None
    """For `delta`, in points. Each end holds at 1 - alpha, wherever the sampling stops."""
    partners: tuple[str, ...] = ()
    """For a redundant rule, the rules that carry its probes when it is gone."""
    conflicts: tuple[str, ...] = ()
    """For an ignored rule, those whose removal revives it; and for such a rule, those it defeats."""
    probe_class: ProbeClass | None = None
    """From the no-pile arm. None where that was not asked, or did not tell."""


@dataclass(frozen=True)
class Procedure:
    """The settings of the sequential procedure."""

    alpha: float = 0.05
    margin: float = 0.2
    """δ: a smaller effect counts as none."""
    max_pairs: int = 60
    """For each rule. A packed run is allowed two and a half times as many waves."""
    pack: int = 1
    """Probes in one call."""
    seed: int = 0
