"""The flags of `rulerent gate`."""

from argparse import ArgumentParser


def add_gate(parser: ArgumentParser) -> None:
    parser.add_argument("--record", action="store_true", help="write rulerent.lock")
