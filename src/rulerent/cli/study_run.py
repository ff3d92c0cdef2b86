"""`rulerent study run`."""

from argparse import Namespace

from rulerent.cli import output
from rulerent.cli.consent import terms_of
from rulerent.experiments.study.gathering import run_study
from rulerent.reports.study.steps import gathering_document, gathering_lines


def run(arguments: Namespace) -> int:
    with output.progress() as progress:
        gathering = run_study(arguments.folder, arguments.study, terms=terms_of(arguments), progress=progress)
    output.show(arguments.json, gathering_document(gathering), gathering_lines(gathering))
    return 0
