"""Something that is wrong with a probe."""

from dataclasses import dataclass

from rulerent.core.finding import Finding, Severity
from rulerent.core.probe import Probe


@dataclass(frozen=True)
class Fault:
    code: str
    consequence: str
    """It follows the probe's name and a colon."""
    remedy: str
    severity: Severity = Severity.ERROR

    def found_in(self, probe: Probe) -> Finding:
        consequence = f"probe `{probe.id}`: {self.consequence}"
        return Finding(self.code, self.severity, probe.file, probe.line, probe.id, consequence, self.remedy)
