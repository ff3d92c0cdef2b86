"""What checking and drafting probes return."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from rulerent.core.errors import InputError, MeasurementError
from rulerent.core.finding import Finding, Severity
from rulerent.core.plan import ModelCard, Spending
from rulerent.core.probe import Probe
from rulerent.core.prose import PileRule


@dataclass(frozen=True)
class ProbeCheck:
    probes: tuple[Probe, ...]
    findings: tuple[Finding, ...]
    """The `text` of each is the id of its probe."""
    of_rule: dict[str, tuple[Probe, ...]]
    """By rule id, in the pile's order. A rule without a probe is not in it."""
    unprobed: tuple[PileRule, ...]
    stubs: int = 0
    """Tables that are not filled in yet."""
    pile_warnings: tuple[str, ...] = ()

    @property
    def errors(self) -> tuple[str, ...]:
        """Each as `file:line: message`."""
        return tuple(map(_located, self.of_severity(Severity.ERROR)))

    @property
    def warnings(self) -> tuple[str, ...]:
        return tuple(map(_located, self.of_severity(Severity.WARNING)))

    def of_severity(self, severity: Severity) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity is severity]

    @property
    def refusal(self) -> InputError | None:
        errors = self.of_severity(Severity.ERROR)
        if not errors:
            return None
        first = errors[0]
        more = f" `rulerent probes check` lists all {len(errors):,} errors." if errors[1:] else ""
        return InputError(first.message + more, slug=first.code, file=first.file, line=first.line)

    def require(self) -> None:
        if refusal := self.refusal:
            raise refusal


@dataclass(frozen=True)
class Draft:
    rules: tuple[PileRule, ...]
    """Those that had no probe, bare lead-ins left out."""
    file: str | None = None
    """What was written. None if there was nothing to write."""
    is_loaded: bool = False
    """Whether the project reads that file as it is configured."""
    model: ModelCard | None = None
    """None for stubs."""
    of_rule: Mapping[str, tuple[Probe, ...]] = field(default_factory=dict)
    unfit: Mapping[str, str] = field(default_factory=dict)
    """The rules that, in the model's view, no mechanical check fits, each with its reason."""
    failed: Mapping[str, str] = field(default_factory=dict)
    """The rules for which no draft passed the check, each with the last complaint."""
    unasked: tuple[str, ...] = ()
    """The rules that a cap kept from being finished."""
    spending: Spending = field(default_factory=Spending)
    warnings: tuple[str, ...] = ()

    @property
    def complete(self) -> bool:
        return self.spending.cap is None

    @property
    def refusal(self) -> MeasurementError | None:
        if not self.failed or self.of_rule or not self.complete:
            return None
        message = "No draft passed the check. Try a stronger --model, another --seed, or --no-model."
        return MeasurementError(message, slug="no-drafts")


def _located(finding: Finding) -> str:
    return f"{finding.file}:{finding.line}: {finding.message}"
