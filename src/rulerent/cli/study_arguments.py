"""The actions of `rulerent study`, and their flags."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from rulerent.cli.model_flags import allow_files, spending, which_model
from rulerent.cli.parser import Parser

_TEMPLATES = ("volume-conflict", "dose-response", "position", "compare")


def add_study_commands(command: Callable[[str, str, Any], Parser], among: Any) -> None:
    def action(name: str, summary: str) -> Parser:
        parser = command(name, summary, among)
        parser.add_argument("study", metavar="DIR", type=Path, help="the study's folder")
        return parser

    new = action("new", "write a study from the project's instruction files and probes")
    new.add_argument(
        "--template", choices=_TEMPLATES, default=_TEMPLATES[0], help="the design (default: volume-conflict)"
    )
    which_model(new)
    new.add_argument("--move", metavar="RULE", help="for position: the rule, by id or quote")
    new.add_argument("--against-model", metavar="KIND:NAME", help="for compare: the second model")
    new.add_argument(
        "--against-pile",
        metavar="FILE",
        action="append",
        default=[],
        help="for compare: a file of the second pile",
    )
    allow_files(new)
    _locking(action("register", "check the design, and lock it"))
    spending(action("run", "gather the replies of a registered study"))
    score = action("score", "score the replies by the registered rule; calls no model")
    score.add_argument(
        "--import",
        dest="gathered",
        metavar="PATH",
        type=Path,
        help="first take in replies that were gathered elsewhere",
    )
    score.add_argument(
        "--prompts",
        metavar="OUT",
        type=Path,
        help="write the exact prompts to this folder, to ask them elsewhere",
    )
    amend = action("amend", "record a change to a registered study")
    amend.add_argument("--reason", metavar="TEXT", required=True, help="why it is changed")
    amend.add_argument("--new-snapshot", action="store_true", help="take the pile from the project again")
    _locking(amend)


def _locking(parser: Parser) -> None:
    parser.add_argument(
        "--dry-run", action="store_true", help="check it, show power and cost, and lock nothing"
    )
    allow_files(parser)
