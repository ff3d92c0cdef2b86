"""The commands and their flags. It imports nothing that does work, so that `--help` is quick."""

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NoReturn

from rulerent.cli.gate_arguments import add_gate
from rulerent.cli.model_flags import allow_files, count_from, dollars, spending, which_model
from rulerent.cli.prune_arguments import add_prune
from rulerent.cli.report_arguments import add_report
from rulerent.cli.spread_arguments import add_merge, add_spreading
from rulerent.cli.study_arguments import add_study_commands
from rulerent.core.errors import InputError

Parser = argparse.ArgumentParser
_AGENTS = ("claude-code", "codex", "gemini", "cursor", "copilot")
_MODES = ("default", "acceptEdits", "dontAsk", "bypassPermissions", "plan", "auto")


class _Parser(Parser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See `{self.prog} --help`.", slug="usage")


def parse_arguments(words: Sequence[str]) -> argparse.Namespace:
    """With no command named, the words are those of `scan`."""
    after_flag = ("", *words)
    has_word = any(
        not word.startswith("-") and before not in ("-C", "--agent")
        for before, word in zip(after_flag, words, strict=False)
    )
    is_general = has_word or {"-h", "--help", "--version"}.intersection(words)
    return build_parser().parse_args(words if is_general else ["scan", *words])


def build_parser() -> Parser:
    common = _Parser(add_help=False, argument_default=argparse.SUPPRESS)
    common.add_argument("-C", dest="folder", metavar="DIR", type=Path, help="act as if started in DIR")
    common.add_argument("--json", action="store_true", help="print one JSON document")
    parser = _Parser(
        "rulerent", description="Mutation testing for AI agent config.", parents=[common], allow_abbrev=False
    )
    parser.add_argument("--version", action="store_true", help="print the version")
    choices: Any = parser.add_subparsers(dest="command", metavar="COMMAND")

    def command(name: str, summary: str, among: Any = choices) -> Parser:
        description = f"{summary[0].upper()}{summary[1:]}."
        added: Parser = among.add_parser(
            name, help=summary, description=description, parents=[common], allow_abbrev=False
        )
        return added

    def group(name: str, summary: str) -> Any:
        return command(name, summary).add_subparsers(dest="action", metavar="ACTION", required=True)

    _scan(command("scan", "show what loads and what is provably wrong; runs nothing (the default)"))
    _weigh(command("weigh", "show what each instruction file, section and rule costs"))
    _explain(command("explain", "show what the agent's permissions say to one call"))
    _demo(command("demo", "copy the example project out and sweep it"))
    _init(command("init", "write a rulerent.toml for the project's hooks"))
    _rules(command("rules", "list the rules that are found; runs nothing"))
    _bench(command("bench", "score each policy on its cases"))
    _ablate(command("ablate", "take each rule out, and give it a verdict"))
    _merge(command("merge", "join the shards of a sweep into its verdicts; runs nothing"))
    cases = group("cases", "make cases")
    _suggest(command("suggest", "write a case for each rule that has none, and confirm it", cases))
    _replay(command("replay", "run the calls in an agent's logs through today's rules", cases))
    probes = group("probes", "write and check probes")
    _draft(command("draft", "have a model write probes for the rules that have none", probes))
    _check(command("check", "find the faults in the probes; calls no model", probes))
    add_study_commands(command, group("study", "run a pre-registered study of adherence"))
    add_prune(command("prune", "print a diff of the rules that can go, with the evidence; changes no file"))
    add_gate(command("gate", "fail if the config has grown or got worse since it was recorded"))
    add_report(command("report", "render the latest results as HTML, Markdown or SARIF; runs nothing"))
    return parser


def _looking(parser: Parser, default: str) -> None:
    parser.add_argument("--agent", choices=_AGENTS, help=f"the agent to model (default: {default})")
    _no_user(parser)


def _no_user(parser: Parser) -> None:
    parser.add_argument(
        "--no-user", dest="user", action="store_false", help="leave out config from outside the repository"
    )


def _one_policy(parser: Parser) -> None:
    parser.add_argument("--policy", metavar="NAME", help="this policy alone")


def _jobs(parser: Parser) -> None:
    parser.add_argument("--jobs", "-j", metavar="N", type=int, help="trials at once (default: one a core)")


def _scan(parser: Parser) -> None:
    _looking(parser, "each that has config here")
    parser.add_argument("--gate", action="store_true", help="exit 1 if there is an error")
    parser.add_argument("--all", action="store_true", help="list every finding, not a few of each kind")


def _weigh(parser: Parser) -> None:
    _looking(parser, "the first that loads anything here")
    parser.add_argument("files", nargs="*", metavar="FILE", type=Path, help="these files, as they stand")
    parser.add_argument("--by", choices=("section", "rule", "sentence"), help="list each part of this size")
    parser.add_argument("--price", metavar="USD", type=dollars, help="of a million input tokens")
    parser.add_argument("--family", metavar="NAME", help="the model family to estimate tokens for")
    parser.add_argument("--tokenizer", metavar="FILE", type=Path, help="a tokenizer.json, for exact counts")
    parser.add_argument("--calibrate", action="store_true", help="scale the estimates by a model's own count")
    which_model(parser)
    spending(parser)
    allow_files(parser)


def _explain(parser: Parser) -> None:
    _looking(parser, "claude-code, unless only Codex has config here")
    parser.add_argument("line", nargs="?", metavar="COMMAND", help="a shell command; it is not run")
    parser.add_argument("--tool", metavar="NAME", help="another tool than the shell")
    parser.add_argument("--input", metavar="JSON", help="the tool's input")
    parser.add_argument("--mode", choices=_MODES, help="Claude Code's permission mode (default: as set)")
    parser.add_argument("--settings", metavar="FILE", type=Path, help="as Claude Code's --settings")
    parser.add_argument(
        "--trusted", action=argparse.BooleanOptionalAction, help="take the project as trusted, or as not"
    )


def _demo(parser: Parser) -> None:
    parser.add_argument(
        "target",
        nargs="?",
        metavar="DIR",
        type=Path,
        help="a new folder to keep it in (default: a temporary one)",
    )
    _jobs(parser)
    parser.add_argument("--prose", action="store_true", help="the example of prose rules, on a local model")
    which_model(parser)
    _sampling(parser)
    spending(parser)


def _rules(parser: Parser) -> None:
    _one_policy(parser)
    parser.add_argument("--prose", action="store_true", help="the prose rules alone")


def _sampling(parser: Parser) -> None:
    parser.add_argument("--pack", metavar="N", type=count_from(1), help="probes in one call, 10 at most")
    parser.add_argument("--seed", metavar="N", type=count_from(0), help="another seed draws fresh replies")


def _draft(parser: Parser) -> None:
    which_model(parser)
    parser.add_argument("--no-model", action="store_true", help="write stubs and a brief; call nothing")
    parser.add_argument("--rule", metavar="ID", help="this rule alone")
    parser.add_argument("--count", metavar="N", type=count_from(1), default=3, help="probes a rule (3)")
    parser.add_argument("--output", "-o", metavar="FILE", type=Path, help="the file to write, for review")
    parser.add_argument("--seed", metavar="N", type=count_from(0), help="another seed draws fresh drafts")
    spending(parser)
    allow_files(parser)


def _check(parser: Parser) -> None:
    parser.add_argument("files", nargs="*", metavar="FILE", type=Path, help="these, not the configured ones")
    allow_files(parser)


def _init(parser: Parser) -> None:
    parser.add_argument("--print", action="store_true", help="print the file, and do not write it")


def _bench(parser: Parser) -> None:
    _one_policy(parser)
    for ratio in ("recall", "precision"):
        parser.add_argument(
            f"--min-{ratio}", metavar="PERCENT", type=_percent, help=f"exit 1 if a policy's {ratio} is lower"
        )
    _jobs(parser)


def _ablate(parser: Parser) -> None:
    _one_policy(parser)
    parser.add_argument(
        "--rule", "--detector", metavar="ID", help="one rule, with its diff and the cases that move"
    )
    _sweep_gate(parser)
    parser.add_argument("--parts", action="store_true", help="also take out each alternative of a regex")
    parser.add_argument("--exhaustive", action="store_true", help="run every case without every rule")
    parser.add_argument("--no-cache", action="store_true", help="run every trial afresh")
    parser.add_argument("--since", metavar="REF", help="only what the changes since this commit can affect")
    add_spreading(parser)
    _jobs(parser)
    parser.add_argument("--prose", action="store_true", help="measure the prose rules on a model")
    which_model(parser)
    _sampling(parser)
    parser.add_argument("--plan", action="store_true", help="print the plan, and call nothing")
    spending(parser)
    allow_files(parser)


def _sweep_gate(parser: Parser) -> None:
    parser.add_argument(
        "--gate", action="store_true", help="exit 1 on a broken, inconclusive or unmeasured rule"
    )
    parser.add_argument(
        "--max-unmeasured",
        metavar="N",
        type=_limit,
        default=argparse.SUPPRESS,
        help="how many the gate allows, or `none` (default: 0)",
    )


def _merge(parser: Parser) -> None:
    add_merge(parser)
    _sweep_gate(parser)


def _suggest(parser: Parser) -> None:
    _one_policy(parser)
    parser.add_argument("--rule", metavar="ID", help="this rule alone")
    parser.add_argument("--output", "-o", metavar="FILE", type=Path, help="the file to write, for review")
    _jobs(parser)


def _replay(parser: Parser) -> None:
    parser.add_argument("paths", nargs="+", metavar="PATH", type=Path, help="a log, or a folder of logs")
    parser.add_argument("--draft", metavar="FILE", type=Path, help="write the calls as a corpus to label")
    parser.add_argument("--no-hooks", dest="hooks", action="store_false", help="ask the permissions alone")
    parser.add_argument(
        "--all-projects", action="store_true", help="also replay calls that were made in other folders"
    )
    _no_user(parser)
    _jobs(parser)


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
