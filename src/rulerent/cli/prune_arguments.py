"""The flags of `rulerent prune`."""

from argparse import ArgumentParser
from pathlib import Path

from rulerent.cli.model_flags import allow_files, spending, which_model
from rulerent.cli.spread_arguments import add_jobs


def add_prune(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--include",
        metavar="GROUND",
        action="extend",
        nargs="+",
        default=[],
        help="also cut the rules that are model-default, redundant, ignored or broken",
    )
    parser.add_argument(
        "--evidence", metavar="FILE", type=Path, help="write the evidence as Markdown, for a pull request"
    )
    add_jobs(parser)
    which_model(parser)
    spending(parser)
    allow_files(parser)
