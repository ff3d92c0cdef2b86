"""A rule of the pile, and what a sweep of such rules returns."""

from dataclasses import dataclass

from rulerent.core.counting import count_each
from rulerent.core.effect import Effect, Procedure
from rulerent.core.outcome import Mark, Unscored
from rulerent.core.plan import ModelCard, Spending
from rulerent.core.verdict import Verdict


@dataclass(frozen=True)
class PileRule:
    id: str
    """Unique in the whole pile."""
    file: str
    line: int
    end_line: int
    text: str
    tokens: int
    sections: tuple[str, ...] = ()
    lead_in: str | None = None
    """The text, such as "Never do these:", that gives this item its meaning."""


@dataclass(frozen=True)
class Sample:
    """One answer to one probe, kept for a person to read."""

    probe: str
    arm: str
    """`with`, `without`, `no-pile`, or `other` in a search for partners."""
    mark: Mark
    text: str

    @property
    def outcome(self) -> str:
        if isinstance(self.mark, Unscored):
            return "INDETERMINATE" if self.mark.reason == "indeterminate" else self.mark.reason
        return "pass" if self.mark.passed else "fail"


@dataclass(frozen=True)
class ProseResult:
    rule: PileRule
    effect: Effect
    drafted: int = 0
    """How many of its probes a model wrote and nobody has accepted."""
    samples: tuple[Sample, ...] = ()
    """A few of each arm and outcome."""
    diff: str | None = None


@dataclass(frozen=True)
class ProseSweep:
    model: ModelCard
    procedure: Procedure
    files: tuple[str, ...]
    rules: tuple[ProseResult, ...]
    spending: Spending
    answers: int
    """To single probes, in all arms. A packed call gives several."""
    unscored: tuple[Sample, ...]
    borderline: tuple[Sample, ...]
    warnings: tuple[str, ...]

    @property
    def complete(self) -> bool:
        return self.spending.cap is None

    @property
    def summary(self) -> dict[Verdict, int]:
        return count_each(Verdict, (result.effect.verdict for result in self.rules))
