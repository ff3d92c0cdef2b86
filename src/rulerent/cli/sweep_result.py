"""How `ablate` and `merge` end: with the verdicts, and the gate or what to run next."""

from argparse import Namespace
from collections.abc import Iterator
from itertools import chain

from rulerent.cli import output
from rulerent.cli.next_step import next_command, next_line
from rulerent.core.prose import ProseSweep
from rulerent.core.record import Sweep
from rulerent.core.verdict import Verdict
from rulerent.experiments.gate import gate_failures
from rulerent.reports.documents import sweep_document
from rulerent.reports.sweep import sweep_lines


def warn_of_idle_limit(arguments: Namespace) -> None:
    if "max_unmeasured" in arguments and not arguments.gate:
        output.say("warning", "--max-unmeasured has no effect without --gate.")


def failures_of(sweep: Sweep | ProseSweep, arguments: Namespace) -> list[str] | None:
    """None where no gate is asked for."""
    return gate_failures(sweep, getattr(arguments, "max_unmeasured", 0)) if arguments.gate else None


def show_sweep(sweep: Sweep, arguments: Namespace, *, hints: bool = True) -> int:
    """Returns the exit code."""
    failures = failures_of(sweep, arguments)
    steps = _next_steps(sweep) if hints and not arguments.gate else ()
    following = (next_line(next_command(arguments, *words), why) for words, why in steps)
    output.show(
        arguments.json, sweep_document(sweep, failures), chain(sweep_lines(sweep, failures), following)
    )
    return 1 if failures else 0


def _next_steps(sweep: Sweep) -> Iterator[tuple[tuple[str, ...], str]]:
    if broken := next((one for one in sweep.rules if one.verdict is Verdict.BROKEN), None):
        words = ("ablate", f"--policy={broken.policy}", f"--rule={broken.rule.id}")
        yield words, "shows the cases that it gets wrong"
    if any(one.verdict is Verdict.UNMEASURED and one.reason == "no-case" for one in sweep.rules):
        yield ("cases", "suggest"), "writes a case for each rule that has none"
    if any(baseline.misses for baseline in sweep.baselines):
        yield ("bench",), "lists the cases that no rule catches"
