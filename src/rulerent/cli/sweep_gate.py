"""`--gate` and `--max-unmeasured`, which `ablate` and `merge` share."""

from argparse import Namespace

from rulerent.cli import output
from rulerent.core.prose import ProseSweep
from rulerent.core.record import Sweep
from rulerent.experiments.gate import gate_failures


def warn_of_idle_limit(arguments: Namespace) -> None:
    if "max_unmeasured" in arguments and not arguments.gate:
        output.say("warning", "--max-unmeasured has no effect without --gate.")


def failures_of(sweep: Sweep | ProseSweep, arguments: Namespace) -> list[str] | None:
    """None where no gate is asked for."""
    return gate_failures(sweep, getattr(arguments, "max_unmeasured", 0)) if arguments.gate else None
