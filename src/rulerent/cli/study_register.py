"""`rulerent study register`."""

from argparse import Namespace

from rulerent.cli import output
from rulerent.experiments.study.registration import register_study
from rulerent.reports.study.steps import locking_document, locking_lines


def run(arguments: Namespace) -> int:
    locking = register_study(
        arguments.folder, arguments.study, outside=arguments.outside, dry_run=arguments.dry_run
    )
    output.show(arguments.json, locking_document(locking), locking_lines(locking))
    return 0
