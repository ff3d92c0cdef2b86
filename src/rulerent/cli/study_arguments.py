"""The actions of `rulerent study`, and their flags."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from rulerent.cli.model_flags import Parser, allow_files, spending, which_model

_TEMPLATES = ("volume-conflict", "dose-response", "position", "compare")


def add_study_commands(command: Callable[[str, str, Any], Parser], among: Any) -> None:
    def action(name: str, summary: str) -> Parser:
        parser = command(name, summary, among)
        parser.add_argument("study", metavar="DIR", type=Path, help="the study's folder")
        return parser

    new = action("new", "write a study from the project's pile and probes")
    new.add_argument("--template", choices=_TEMPLATES, default=_TEMPLATES[0], help="the design")
    which_model(new)
    allow_files(new)
    allow_files(action("register", "check the design, and lock it"))
    spending(action("run", "gather the replies of a registered study"))
    score = action("score", "score the replies by the registered rule; calls no model")
    score.add_argument("--import", dest="gathered", metavar="PATH", type=Path, help="replies from elsewhere")
    amend = action("amend", "record a change to a registered study")
    amend.add_argument("--reason", metavar="TEXT", required=True, help="why it is changed")
