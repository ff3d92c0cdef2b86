"""The flags of `rulerent gate`."""

from argparse import ArgumentParser
from pathlib import Path

from rulerent.cli.spread_arguments import add_jobs


def add_gate(parser: ArgumentParser) -> None:
    parser.add_argument("--record", action="store_true", help="write rulerent.lock, if the gate passes")
    parser.add_argument("--loosen", action="store_true", help="with --record: accept what would fail")
    parser.add_argument(
        "--format",
        choices=("text", "github"),
        default="text",
        help="github adds an annotation for each problem (default: text)",
    )
    parser.add_argument("--summary", metavar="FILE", type=Path, help="append the answer to FILE, as Markdown")
    add_jobs(parser)
