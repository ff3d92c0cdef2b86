"""Finds the command that the words name, and runs it."""

import gc
import io
import sys
from importlib import import_module
from pathlib import Path

from rulerent.cli.arguments import parse_arguments


def run(words: list[str]) -> int:
    # A large corpus is many objects that all stay, and the collector would walk them again and again.
    gc.set_threshold(200_000)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    arguments = parse_arguments(words)
    if arguments.version:
        print(f"rulerent {import_module('importlib.metadata').version('rulerent')}")
        return 0
    vars(arguments).setdefault("folder", Path())
    vars(arguments).setdefault("json", False)
    # Not at the top, since --help does without it.
    from rulerent.cli.places import check_places

    check_places(arguments)
    module = f"{arguments.command}_{arguments.action}" if "action" in arguments else arguments.command
    status: int = import_module(f"rulerent.cli.{module}").run(arguments)
    return status
