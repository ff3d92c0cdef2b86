"""`rulerent weigh`."""

from argparse import Namespace

from rulerent.cli import output
from rulerent.experiments.weighing import weigh
from rulerent.reports.weight import weight_lines
from rulerent.reports.weight_document import weight_document


def run(arguments: Namespace) -> int:
    weight = weigh(
        arguments.folder,
        agent=arguments.agent,
        user=arguments.user,
        files=arguments.files,
        by=arguments.by,
        price=arguments.price,
        family=arguments.family,
        tokenizer=arguments.tokenizer,
    )
    output.show(arguments.json, weight_document(weight), weight_lines(weight))
    return 0
