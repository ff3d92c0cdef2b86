"""A scan as a JSON document."""

from collections.abc import Sequence

from rulerent.core.scan import AgentScan, Scan
from rulerent.reports.documents import failures_document
from rulerent.reports.findings import finding_document
from rulerent.reports.format import Document
from rulerent.reports.weight_document import weight_document

_OF_WEIGHT = ("agent", "basis", "version", "method", "family", "files", "total")


def scan_document(scan: Scan, next_command: str, gate_failures: Sequence[str] | None) -> Document:
    return {
        "agents": [_agent(agent) for agent in scan.agents],
        "findings": [finding_document(finding) for finding in scan.findings],
        "summary": scan.summary,
        "gate": failures_document(gate_failures),
        "next": next_command,
    }


def _agent(agent: AgentScan) -> Document:
    weight, controls = weight_document(agent.weight), agent.controls
    return {
        **{key: weight[key] for key in _OF_WEIGHT},
        "permissions": controls and controls.entries,
        "hooks": controls and controls.hooks,
        "notes": [*agent.weight.notes, *(controls.notes if controls else ())],
    }
