"""The flags that every command which calls a model has."""

import argparse
from collections.abc import Callable, Mapping
from pathlib import Path

from rulerent.core.errors import InputError

Flags = argparse._ActionsContainer
"""A parser, or a group of its flags."""
MODEL_FLAGS = {
    "model": "--model",
    "pack": "--pack",
    "seed": "--seed",
    "plan": "--plan",
    "max_calls": "--max-calls",
    "max_cost": "--max-cost",
    "hosts": "--allow-host",
    "outside": "--allow-file",
}
"""By the name of each one's value."""


def refuse_flags(arguments: argparse.Namespace, flags: Mapping[str, str], why: str) -> None:
    """A flag that quietly did nothing would look as if it had worked."""
    for name, flag in flags.items():
        value = getattr(arguments, name, None)
        if value is not None and value is not False and value != []:
            raise InputError(f"{flag} has no effect {why}.", slug="usage")


def which_model(parser: Flags) -> None:
    parser.add_argument(
        "--model",
        metavar="KIND:NAME",
        help="the model, such as anthropic:NAME, openai:NAME or local:NAME (default: `model` under [prose])",
    )


def spending(parser: Flags) -> None:
    parser.add_argument("--yes", "-y", action="store_true", help="accept the plan without being asked")
    parser.add_argument("--max-calls", metavar="N", type=count_from(0), help="make no more calls than this")
    parser.add_argument("--max-cost", metavar="USD", type=dollars, help="spend no more than this")
    parser.add_argument(
        "--allow-host",
        dest="hosts",
        metavar="HOST",
        action="append",
        default=[],
        help="let the project's `base_url` send your key to this host",
    )


def allow_files(parser: Flags) -> None:
    parser.add_argument(
        "--allow-file",
        dest="outside",
        metavar="PATH",
        type=Path,
        action="append",
        default=[],
        help="let this file or folder from outside the project be sent to the model",
    )


def count_from(least: int) -> Callable[[str], int]:
    def count(text: str) -> int:
        if not text.isdecimal() or int(text) < least:
            raise argparse.ArgumentTypeError(f"{text!r} is not a whole number of {least} or more")
        return int(text)

    return count


def dollars(text: str) -> float:
    try:
        value = float(text.removeprefix("$"))
    except ValueError:
        value = -1
    if not 0 <= value < float("inf"):
        raise argparse.ArgumentTypeError(f"{text!r} is not a sum of money; write 2.50 for $2.50")
    return value
