"""The flags of `rulerent report`."""

from argparse import ArgumentParser


def add_report(parser: ArgumentParser) -> None:
    parser.add_argument("--format", choices=("html", "markdown", "sarif"), default="html")
