"""Starts a command, and turns what goes wrong into a message and an exit code."""

import gc
import io
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from rulerent.cli.arguments import parse_arguments
from rulerent.core.errors import MeasurementError, RulerentError

INTERRUPTED = 130


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    # A large corpus is many objects that all stay, and the collector would walk them again and again.
    gc.set_threshold(200_000)
    for stop in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(stop) is signal.SIG_DFL:
            signal.signal(stop, signal.default_int_handler)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        return _run(words)
    except RulerentError as error:
        return _report(error, "--json" in words)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 128 + signal.SIGPIPE
    except OSError as error:
        return _report(MeasurementError(f"{error}. Nothing was measured.", slug="system"), "--json" in words)
    except KeyboardInterrupt:
        print("Interrupted. Your files are untouched.", file=sys.stderr)
        return INTERRUPTED


def _run(words: list[str]) -> int:
    arguments = parse_arguments(words)
    if arguments.version:
        print(f"rulerent {import_module('importlib.metadata').version('rulerent')}")
        return 0
    vars(arguments).setdefault("folder", Path())
    vars(arguments).setdefault("json", False)
    module = f"{arguments.command}_{arguments.action}" if "action" in arguments else arguments.command
    status: int = import_module(f"rulerent.cli.{module}").run(arguments)
    return status


def _report(error: RulerentError, as_json: bool) -> int:
    from rulerent.cli import output
    from rulerent.reports.documents import error_document

    output.say("error", f"{error} [{error.slug}]")
    output.show(as_json, error_document(error), ())
    return error.exit_code
