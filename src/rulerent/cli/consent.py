"""Shows the plan, and asks before anything is spent."""

import sys
from argparse import Namespace

from rulerent.cli import output
from rulerent.core.errors import InputError
from rulerent.core.plan import Plan
from rulerent.experiments.calls import Terms
from rulerent.reports.layout import printable
from rulerent.reports.plan import plan_lines


def terms_of(arguments: Namespace) -> Terms:
    """From the flags that `model_flags.spending` declares."""

    def approve(plan: Plan) -> bool:
        for warning in plan.warnings:
            output.warn(warning)
        output.aside(plan_lines(plan))
        if not arguments.yes and not _has_terminal():
            raise InputError(
                "There is no terminal to ask on, so no model was called. Give --yes to accept this plan.",
                slug="not-approved",
            )
        return bool(arguments.yes) or _asked("Go ahead?")

    def allows(host: str) -> bool:
        question = f"This project's files name {printable(host)}. Send your key and the pile there?"
        return host in map(str.lower, arguments.hosts) or (_has_terminal() and _asked(question))

    return Terms(approve=approve, hosts=allows, max_calls=arguments.max_calls, max_cost=arguments.max_cost)


def _has_terminal() -> bool:
    return sys.stdin is not None and sys.stdin.isatty()


def _asked(question: str) -> bool:
    print(f"{question} [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")
