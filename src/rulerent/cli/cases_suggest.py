"""`rulerent cases suggest`."""

from argparse import Namespace

from rulerent.cli import output
from rulerent.experiments.suggest.run import suggest
from rulerent.reports.suggestions import suggestions_document, suggestions_lines


def run(arguments: Namespace) -> int:
    with output.progress() as progress:
        result = suggest(
            arguments.folder,
            rule=arguments.rule,
            policy=arguments.policy,
            output=arguments.output and arguments.folder / arguments.output,
            jobs=arguments.jobs,
            progress=progress,
        )
    output.show(arguments.json, suggestions_document(result), suggestions_lines(result))
    return 0
