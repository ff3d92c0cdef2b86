"""What is provably wrong with the prose: it never loads, is cut off, repeats, or names what is not there."""

from collections.abc import Sequence

from rulerent.agents.launch import Launch
from rulerent.agents.prose_findings.cuts import cut_findings
from rulerent.agents.prose_findings.garbled import garbled_findings
from rulerent.agents.prose_findings.headers import header_findings
from rulerent.agents.prose_findings.imports import import_findings
from rulerent.agents.prose_findings.paths import path_findings
from rulerent.agents.prose_findings.repeats import repeat_findings
from rulerent.agents.prose_findings.scripts import script_findings
from rulerent.agents.prose_findings.survey import Survey
from rulerent.agents.prose_findings.unloaded import unloaded_findings
from rulerent.core.finding import Finding, Severity
from rulerent.core.pile import Pile

_CHECKS = (
    unloaded_findings,
    garbled_findings,
    cut_findings,
    import_findings,
    header_findings,
    repeat_findings,
    path_findings,
    script_findings,
)


def prose_findings(launch: Launch, piles: Sequence[Pile]) -> list[Finding]:
    """`piles` are those of all agents in use, so that a fault in a shared file is reported once."""
    survey = Survey(launch, piles)
    found = dict.fromkeys(finding for check in _CHECKS for finding in check(survey))
    return sorted(found, key=lambda f: (list(Severity).index(f.severity), f.file, f.line, f.code))
