"""`rulerent study new`."""

from argparse import Namespace

from rulerent.cli import output
from rulerent.experiments.study.starting import new_study
from rulerent.reports.study.steps import new_document, new_lines


def run(arguments: Namespace) -> int:
    new = new_study(
        arguments.folder,
        arguments.study,
        template=arguments.template,
        model=arguments.model,
        move=arguments.move,
        against_model=arguments.against_model,
        against_pile=arguments.against_pile,
        outside=arguments.outside,
    )
    output.show(arguments.json, new_document(new), new_lines(new))
    return 0
