"""`rulerent scan`, and `rulerent` alone."""

import shlex
from argparse import Namespace
from pathlib import Path

from rulerent.cli import output
from rulerent.core.finding import Severity
from rulerent.experiments.scanning import scan
from rulerent.reports.layout import count
from rulerent.reports.scan import scan_lines
from rulerent.reports.scan_document import scan_document


def run(arguments: Namespace) -> int:
    result = scan(arguments.folder, agent=arguments.agent, user=arguments.user)
    failures = None
    if arguments.gate:
        errors = result.summary[Severity.ERROR]
        failures = [count(errors, "error")] if errors else []
    elsewhere = () if arguments.folder == Path() else ("-C", str(arguments.folder))
    command = shlex.join(("rulerent", *result.next_step.arguments, *elsewhere))
    lines = scan_lines(result, command, failures, everything=arguments.all)
    output.show(arguments.json, scan_document(result, command, failures), lines)
    return 1 if failures else 0
