"""What the replies of a study showed. Rates and differences are in points, from 0 to 100."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from rulerent.core.effect import Arm, ProbeClass
from rulerent.core.prose import PileRule
from rulerent.core.study import Stamp
from rulerent.core.weight import FileWeight

HypothesisVerdict = Literal["supported", "contradicted", "not-resolvable"]
Reason = Literal[
    "incomplete",
    "indeterminate",
    "wobble",
    "ceiling",
    "floor",
    "within-noise",
    "canary-words",
    "small-files",
    "uneven-files",
]


@dataclass(frozen=True)
class Adherence:
    """Of one cell, on one set of probes or canaries."""

    rounds: tuple[float | None, ...]
    """None for a round of which half or more is unscored."""
    answers: int
    indeterminate: int
    withheld: Literal["incomplete", "indeterminate", "wobble"] | None
    """Why there is no mean."""
    passed: int | None
    """None with the mean, which it would give away."""
    spread: float | None

    @property
    def mean(self) -> float | None:
        return None if self.passed is None else 100 * self.passed / (self.answers - self.indeterminate)


@dataclass(frozen=True)
class CellResult:
    name: str
    model: str
    instructions: int
    """In its dose."""
    adherence: Mapping[str, Adherence | None]
    """By measure: `pile-specific`, `all` and `canaries`. None where it is not applicable."""
    lengths: tuple[int, ...]
    """Of each reply, in characters."""
    cut_off: int


@dataclass(frozen=True)
class Comparison:
    """`cell` less `against`. The figures are None where the decision rule allows none."""

    cell: str
    against: str
    predicts: str
    items: int
    """How many probes or canaries it rests on."""
    difference: float | None = None
    noise: float | None = None
    """The largest spread, under the spread rule."""
    interval: tuple[float, float] | None = None
    """Under the interval rule, and under either at the ceiling or the floor."""
    general: bool = False
    """Whether the interval speaks for other probes like these too."""
    at_fault: tuple[str, ...] = ()
    """The cells that wobble, or have too many answers unscored."""

    @property
    def could_miss(self) -> float | None:
        """The largest difference of the predicted kind that the interval leaves open."""
        if self.interval is None:
            return None
        low, high = self.interval
        return max({"lower": -low, "higher": high}.get(self.predicts, max(-low, high)), 0.0)


@dataclass(frozen=True)
class HypothesisResult:
    name: str
    claim: str
    measure: str
    verdict: HypothesisVerdict
    reason: Reason | None = None
    """Why it is not resolvable."""
    comparison: Comparison | None = None
    files: tuple[FileWeight, ...] = ()
    """Those of the volume record that the verdict rests on."""


@dataclass(frozen=True)
class RulePosition:
    pile: str
    rule: PileRule
    position: int
    """From 1, in the order in which the model reads the rules."""
    rules: int


@dataclass(frozen=True)
class ProbeResult:
    id: str
    declared_class: ProbeClass | None
    """None for a canary."""
    cells: Mapping[str, Arm]
    places: tuple[RulePosition, ...] = ()
    contradicted_by: tuple[str, ...] = ()
    """The cells without a pile whose answers belie the declared class."""


@dataclass(frozen=True)
class Doubt:
    """An answer that is INDETERMINATE or borderline."""

    cell: str
    round: int
    probe: str
    passed: bool | None
    why: str
    text: str


@dataclass(frozen=True)
class Provenance:
    """Where the replies came from."""

    calls: int
    """That the study prescribes."""
    replies: int
    dates: tuple[str, str] | None
    """When the first and the last were recorded."""
    models: Mapping[str, tuple[str, ...]]
    """By each declared model, the names under which its replies came."""
    imported: Mapping[str, int]
    """By the name of what they were imported from."""


@dataclass(frozen=True)
class Scoring:
    """Under one version of the study."""

    stamp: Stamp
    after_data: bool
    """Whether any amendment up to this version was made after data."""
    title: str
    rule: str
    alpha: float
    rounds: int
    provenance: Provenance
    hypotheses: tuple[HypothesisResult, ...]
    cells: tuple[CellResult, ...]
    probes: tuple[ProbeResult, ...]
    canaries: tuple[ProbeResult, ...]
    indeterminate: tuple[Doubt, ...]
    borderline: tuple[Doubt, ...]
    volume: tuple[FileWeight, ...]
    limitations: tuple[str, ...]
    warnings: tuple[str, ...]

    @property
    def complete(self) -> bool:
        return self.provenance.replies == self.provenance.calls


@dataclass(frozen=True)
class StudyResult:
    release: str
    """Of the rulerent that scored it."""
    scorings: tuple[Scoring, ...]
    """As registered, then under each amendment that replies were gathered under, and as it stands."""
    amendments: tuple[Stamp, ...]
    warnings: tuple[str, ...]

    @property
    def registered(self) -> Scoring:
        return self.scorings[0]

    @property
    def current(self) -> Scoring:
        return self.scorings[-1]
