"""What the findings of `scan` and of `probes check` have in common."""

from dataclasses import asdict

from rich.text import Text

from rulerent.core.finding import Finding, Severity
from rulerent.reports.format import Document
from rulerent.reports.layout import printable

STYLES = {Severity.ERROR: "bold red", Severity.WARNING: "yellow", Severity.NOTE: "cyan"}


def finding_heading(finding: Finding) -> Text:
    return Text.assemble(
        printable(f"{finding.file}:{finding.line}: "),
        (finding.severity, STYLES[finding.severity]),
        (f" [{finding.code}]", "dim"),
    )


def finding_document(finding: Finding) -> Document:
    return {**asdict(finding), "message": finding.message}
