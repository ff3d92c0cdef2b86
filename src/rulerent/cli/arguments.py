"""The commands and their flags. It imports nothing that does work, so that `--help` is quick."""

import argparse
from pathlib import Path
from typing import NoReturn

from rulerent.core.errors import InputError

_COMMANDS = {
    "demo": "copy the example project out and sweep it",
    "init": "write a rulerent.toml for the project's hooks",
    "rules": "list the rules that are found; runs nothing",
    "bench": "score each policy on its cases",
    "ablate": "take each rule out, and give it a verdict",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See `{self.prog} --help`.", slug="usage")


def build_parser() -> argparse.ArgumentParser:
    common = _Parser(add_help=False, argument_default=argparse.SUPPRESS)
    common.add_argument("-C", dest="folder", metavar="DIR", type=Path, help="act as if started in DIR")
    common.add_argument("--json", action="store_true", help="print one JSON document")
    parser = _Parser(
        "rulerent", description="Mutation testing for AI agent config.", parents=[common], allow_abbrev=False
    )
    parser.add_argument("--version", action="store_true", help="print the version")
    choices = parser.add_subparsers(dest="command", metavar="COMMAND")
    demo, init, rules, bench, ablate = (
        choices.add_parser(
            name,
            help=summary,
            description=f"{summary[0].upper()}{summary[1:]}.",
            parents=[common],
            allow_abbrev=False,
        )
        for name, summary in _COMMANDS.items()
    )

    demo.add_argument(
        "target",
        nargs="?",
        metavar="DIR",
        type=Path,
        help="a new folder to keep it in (default: a temporary one)",
    )
    init.add_argument("--print", action="store_true", help="print the file, and do not write it")
    for command in (rules, bench, ablate):
        command.add_argument("--policy", metavar="NAME", help="this policy alone")
    for ratio in ("recall", "precision"):
        bench.add_argument(
            f"--min-{ratio}", metavar="PERCENT", type=_percent, help=f"exit 1 if a policy's {ratio} is lower"
        )
    ablate.add_argument(
        "--rule", "--detector", metavar="ID", help="one rule, with its diff and the cases that move"
    )
    ablate.add_argument(
        "--gate", action="store_true", help="exit 1 on a broken, inconclusive or unmeasured rule"
    )
    ablate.add_argument(
        "--max-unmeasured",
        metavar="N",
        type=_limit,
        default=argparse.SUPPRESS,
        help="how many the gate allows, or `none` (default: 0)",
    )
    ablate.add_argument("--exhaustive", action="store_true", help="run every case without every rule")
    ablate.add_argument("--no-cache", action="store_true", help="run every trial afresh (each run does)")
    for command in (demo, bench, ablate):
        command.add_argument(
            "--jobs", "-j", metavar="N", type=int, help="trials at once (default: one a core)"
        )
    return parser


def _limit(text: str) -> int | None:
    if text.lower() == "none":
        return None
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"{text!r} is neither a count nor `none`")
    return int(text)


def _percent(text: str) -> float:
    try:
        value = float(text.removesuffix("%"))
    except ValueError:
        value = -1
    # Read as a percentage, 0.9 would be a floor that nearly anything passes.
    if not 0 <= value <= 100 or (0 < value < 1 and not text.endswith("%")):
        raise argparse.ArgumentTypeError(f"{text!r} is not a percentage; write 90 for 90%")
    return value
