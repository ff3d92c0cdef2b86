"""`rulerent probes check`."""

from argparse import Namespace

from rulerent.cli import output
from rulerent.experiments.probes.check import check_probes
from rulerent.reports.layout import count
from rulerent.reports.probes import check_document, check_lines


def run(arguments: Namespace) -> int:
    check = check_probes(arguments.folder, files=arguments.files, outside=arguments.outside)
    output.show(arguments.json, check_document(check), check_lines(check))
    if refusal := check.refusal:
        more = f" It is the first of {count(len(check.errors), 'error')}." if check.errors[1:] else ""
        output.say("error", f"{check.errors[0]}{more} [{refusal.slug}]")
        return refusal.exit_code
    return 0
