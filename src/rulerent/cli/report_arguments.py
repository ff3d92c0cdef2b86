"""The flags of `rulerent report`."""

from argparse import ArgumentParser
from pathlib import Path


def add_report(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--format",
        choices=("html", "markdown", "sarif"),
        default="html",
        help="the form of the report (default: html)",
    )
    parser.add_argument("-o", "--output", metavar="FILE", type=Path, help="write it here, not to stdout")
    parser.add_argument(
        "--personal",
        action="store_true",
        help="take in your own files that lie in the project, such as CLAUDE.local.md",
    )
