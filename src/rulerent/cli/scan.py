"""`rulerent scan`, and `rulerent` alone."""

from argparse import Namespace

from rulerent.cli import output
from rulerent.cli.next_step import next_command, next_line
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
    command = next_command(arguments, *result.next_step.arguments)
    lines = [
        *scan_lines(result, failures, everything=arguments.all),
        next_line(command, result.next_step.purpose),
    ]
    output.show(arguments.json, scan_document(result, command, failures), lines)
    return 1 if failures else 0
