"""The commands and their flags. It imports nothing that does work, so that `--help` is quick."""

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from rulerent.cli.descriptions import DESCRIPTIONS, START
from rulerent.cli.gate_arguments import add_gate
from rulerent.cli.model_flags import Flags, allow_files, count_from, dollars, spending, which_model
from rulerent.cli.parser import Parser
from rulerent.cli.prune_arguments import add_prune
from rulerent.cli.report_arguments import add_report
from rulerent.cli.spread_arguments import add_jobs, add_merge, add_spreading
from rulerent.cli.study_arguments import add_study_commands
from rulerent.cli.systems import require_system
from rulerent.core.agent_titles import TITLES

_MODES = ("default", "acceptEdits", "dontAsk", "bypassPermissions", "plan", "auto")


def parse_arguments(words: Sequence[str]) -> argparse.Namespace:
    """With no command named, the words are those of `scan`."""
    after_flag = ("", *words)
    has_word = any(
        not word.startswith("-") and before not in ("-C", "--agent")
        for before, word in zip(after_flag, words, strict=False)
    )
    is_general = has_word or {"-h", "--help", "--version"}.intersection(words)
    arguments = build_parser().parse_args(words if is_general else ["scan", *words])
    if not arguments.version:
        require_system(arguments)
    return arguments


def build_parser() -> Parser:
    common = Parser(add_help=False, argument_default=argparse.SUPPRESS)
    common.add_argument("-C", dest="folder", metavar="DIR", type=Path, help="act as if started in DIR")
    common.add_argument("--json", action="store_true", help="print one JSON document")
    parser = Parser(
        "rulerent",
        description="Mutation testing for AI agent config: take each rule out, and see what changes.",
        epilog=START,
        parents=[common],
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="store_true", help="print the version")
    choices: Any = parser.add_subparsers(title="commands", dest="command", metavar="COMMAND")

    def command(name: str, summary: str, among: Any = choices) -> Parser:
        added: Parser = among.add_parser(name, help=summary, parents=[common], allow_abbrev=False)
        added.description = DESCRIPTIONS[added.prog.removeprefix("rulerent ")]
        return added

    def group(name: str, summary: str) -> Any:
        return command(name, summary).add_subparsers(
            title="actions", dest="action", metavar="ACTION", required=True
        )

    _scan(command("scan", "show what loads and what is provably wrong; runs nothing (the default)"))
    _weigh(command("weigh", "show what each instruction file, section and rule costs"))
    _explain(command("explain", "show what the agent's permissions say to one call"))
    _demo(command("demo", "copy the example project out and sweep it"))
    _init(command("init", "write a rulerent.toml for the project's hooks"))
    _rules(command("rules", "list the rules that are found; runs nothing"))
    _bench(command("bench", "score each policy on its cases"))
    _ablate(command("ablate", "take each rule out, and give it a verdict"))
    _merge(command("merge", "join the shards of a sweep into its verdicts; runs nothing"))
    cases = group("cases", "get cases from the rules, or from an agent's logs")
    _suggest(command("suggest", "write a case for each rule that has none, and confirm it", cases))
    _replay(command("replay", "run the calls in an agent's logs through today's rules", cases))
    probes = group("probes", "write and check the probes that measure prose rules")
    _draft(command("draft", "write probes, or stubs of them, for the rules that have none", probes))
    _check(command("check", "find the faults in the probes; calls no model", probes))
    add_study_commands(command, group("study", "run a pre-registered study of adherence"))
    add_prune(command("prune", "print a diff of the rules that can go, with the evidence; changes no file"))
    add_gate(command("gate", "fail if the config has grown or got worse since it was recorded"))
    add_report(command("report", "render the latest results as HTML, Markdown or SARIF; runs nothing"))
    return parser


def _looking(parser: Parser, default: str) -> None:
    parser.add_argument("--agent", choices=tuple(TITLES), help=f"the agent to model (default: {default})")
    _no_user(parser)


def _no_user(parser: Parser) -> None:
    parser.add_argument(
        "--no-user", dest="user", action="store_false", help="leave out config from outside the repository"
    )


def _one_policy(parser: Flags) -> None:
    parser.add_argument("--policy", metavar="NAME", help="only this policy")


def _scan(parser: Parser) -> None:
    _looking(parser, "each that has config here")
    parser.add_argument("--gate", action="store_true", help="exit 1 if a finding is an error")
    parser.add_argument("--all", action="store_true", help="list every finding, not a few of each kind")


def _weigh(parser: Parser) -> None:
    _looking(parser, "the first that loads anything here")
    parser.add_argument(
        "files", nargs="*", metavar="FILE", type=Path, help="weigh these files, not what the agent loads"
    )
    parser.add_argument(
        "--by", choices=("section", "rule", "sentence"), help="list every section, rule or sentence"
    )
    parser.add_argument(
        "--price", metavar="USD", type=dollars, help="the price of a million input tokens, to show the cost"
    )
    parser.add_argument(
        "--family",
        metavar="NAME",
        help="estimate for claude, gpt, gemini, open or unknown (default: the agent's own)",
    )
    parser.add_argument("--tokenizer", metavar="FILE", type=Path, help="a tokenizer.json, for exact counts")
    parser.add_argument("--calibrate", action="store_true", help="scale the estimates by a model's own count")
    which_model(parser)
    spending(parser)
    allow_files(parser)


def _explain(parser: Parser) -> None:
    _looking(parser, "claude-code, unless only Codex has config here")
    parser.add_argument("line", nargs="?", metavar="COMMAND", help="a shell command; it is not run")
    parser.add_argument("--tool", metavar="NAME", help="a tool other than the shell, such as Read")
    parser.add_argument("--input", metavar="JSON", help="""its input, such as '{"file_path": ".env"}'""")
    parser.add_argument("--mode", choices=_MODES, help="Claude Code's permission mode (default: as set)")
    parser.add_argument(
        "--settings", metavar="FILE", type=Path, help="one more settings file, as Claude Code's --settings"
    )
    parser.add_argument(
        "--trusted",
        action=argparse.BooleanOptionalAction,
        help="take the project as trusted, or not (default: as the agent has it)",
    )


def _demo(parser: Parser) -> None:
    parser.add_argument(
        "target",
        nargs="?",
        metavar="DIR",
        type=Path,
        help="a new folder to keep it in (default: a temporary one)",
    )
    add_jobs(parser)
    parser.add_argument(
        "--prose", action="store_true", help="sweep the example of prose rules instead, on a local model"
    )
    which_model(parser)
    _sampling(parser)
    spending(parser)


def _rules(parser: Parser) -> None:
    _one_policy(parser)
    parser.add_argument(
        "--prose", action="store_true", help="list the rules of the instruction files; needs no rulerent.toml"
    )


def _sampling(parser: Flags) -> None:
    parser.add_argument(
        "--pack", metavar="N", type=count_from(1), help="ask up to N probes in one call, 10 at most"
    )
    parser.add_argument("--seed", metavar="N", type=count_from(0), help="another seed draws fresh replies")


def _draft(parser: Parser) -> None:
    which_model(parser)
    parser.add_argument("--no-model", action="store_true", help="write stubs and a brief; call nothing")
    parser.add_argument("--rule", metavar="ID", help="only this rule")
    parser.add_argument(
        "--count", metavar="N", type=count_from(1), default=3, help="probes for each rule (default: 3)"
    )
    parser.add_argument("--output", "-o", metavar="FILE", type=Path, help="the file to write, for review")
    parser.add_argument("--seed", metavar="N", type=count_from(0), help="another seed draws fresh drafts")
    spending(parser)
    allow_files(parser)


def _check(parser: Parser) -> None:
    parser.add_argument(
        "files", nargs="*", metavar="FILE", type=Path, help="check these files, not the configured ones"
    )
    allow_files(parser)


def _init(parser: Parser) -> None:
    parser.add_argument("--print", action="store_true", help="print the file, and do not write it")


def _bench(parser: Parser) -> None:
    _one_policy(parser)
    for ratio in ("recall", "precision"):
        parser.add_argument(
            f"--min-{ratio}", metavar="PERCENT", type=_percent, help=f"exit 1 if a policy's {ratio} is lower"
        )
    add_jobs(parser)


def _ablate(parser: Parser) -> None:
    parser.add_argument(
        "--rule", "--detector", metavar="ID", help="only this rule, with its diff and the cases that move"
    )
    _sweep_gate(parser)
    policies = parser.add_argument_group("for hooks, permissions and other policies")
    _one_policy(policies)
    policies.add_argument("--parts", action="store_true", help="also take out each alternative of a regex")
    policies.add_argument("--exhaustive", action="store_true", help="run every case without every rule")
    policies.add_argument("--no-cache", action="store_true", help="run every trial afresh")
    policies.add_argument(
        "--since", metavar="REF", help="only the rules that the changes since this commit can affect"
    )
    add_jobs(policies)
    add_spreading(policies)
    prose = parser.add_argument_group("for prose")
    prose.add_argument("--prose", action="store_true", help="measure the instruction files on a model")
    which_model(prose)
    _sampling(prose)
    prose.add_argument("--plan", action="store_true", help="print the plan, and call nothing")
    spending(prose)
    allow_files(prose)


def _sweep_gate(parser: Flags) -> None:
    parser.add_argument(
        "--gate", action="store_true", help="exit 1 on a broken, inconclusive or unmeasured rule"
    )
    parser.add_argument(
        "--max-unmeasured",
        metavar="N",
        type=_limit,
        default=argparse.SUPPRESS,
        help="unmeasured rules that --gate allows, or `none` for no limit (default: 0)",
    )


def _merge(parser: Parser) -> None:
    add_merge(parser)
    _sweep_gate(parser)


def _suggest(parser: Parser) -> None:
    _one_policy(parser)
    parser.add_argument("--rule", metavar="ID", help="only this rule")
    parser.add_argument("--output", "-o", metavar="FILE", type=Path, help="the file to write, for review")
    add_jobs(parser)


def _replay(parser: Parser) -> None:
    parser.add_argument("paths", nargs="+", metavar="PATH", type=Path, help="a log, or a folder of logs")
    parser.add_argument("--draft", metavar="FILE", type=Path, help="write the calls as a corpus to label")
    parser.add_argument(
        "--no-hooks", dest="hooks", action="store_false", help="run no hook; ask only the permissions"
    )
    parser.add_argument(
        "--all-projects", action="store_true", help="also replay calls that were made in other folders"
    )
    _no_user(parser)
    add_jobs(parser)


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
