"""The command to run next, written so that it works from where the user stands."""

import shlex
from argparse import Namespace
from pathlib import Path

from rich.text import Text

from rulerent.core.printing import printable


def next_command(arguments: Namespace, *words: str) -> str:
    elsewhere = () if arguments.folder == Path() else ("-C", str(arguments.folder))
    return shlex.join(("rulerent", *words, *elsewhere))


def next_line(command: str, purpose: str) -> Text:
    return Text.assemble("Next: ", (printable(command), "bold"), f"  # {purpose}")
