"""The flags of `rulerent prune`."""

from argparse import ArgumentParser


def add_prune(parser: ArgumentParser) -> None:
    parser.add_argument("--include", metavar="KIND", action="append", default=[], help="also cut these")
