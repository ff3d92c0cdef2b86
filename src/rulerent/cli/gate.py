"""`rulerent gate`."""

import sys
from argparse import Namespace
from pathlib import Path

from rulerent.cli import output
from rulerent.core.errors import InputError, RulerentError
from rulerent.core.gate import GateResult
from rulerent.corpus.redaction import redact
from rulerent.disk.inside import refuse_detour
from rulerent.experiments.gating.run import gate
from rulerent.project.root import find_root
from rulerent.reports.gate import defused, gate_document, gate_lines
from rulerent.reports.gate_github import annotations, error_annotation, error_summary, job_summary


def run(arguments: Namespace) -> int:
    for_github = arguments.format == "github"
    if for_github and arguments.json:
        raise InputError("--json and --format github both need stdout. Leave one out.", slug="usage")
    if arguments.summary:
        refuse_detour(find_root(arguments.folder), arguments.summary)
    try:
        result = _gate(arguments)
    except RulerentError as error:
        error.args = (defused(redact(str(error))),)
        if for_github:
            print(error_annotation(error))
        _append(arguments.summary, error_summary(error))
        raise
    output.show(arguments.json, gate_document(result), gate_lines(result))
    for annotation in annotations(result) if for_github else ():
        print(annotation)
    _append(arguments.summary, job_summary(result))
    return 0 if result.passed else 1


def _gate(arguments: Namespace) -> GateResult:
    with output.progress() as progress:
        # A piped line of progress starts with a policy's name, which CI could take for a command.
        shown = progress if sys.stderr.isatty() else None
        chosen = {name: getattr(arguments, name) for name in ("record", "loosen", "jobs")}
        return gate(arguments.folder, **chosen, progress=shown)


def _append(path: Path | None, text: str) -> None:
    if path is None:
        return
    try:
        with path.open("a", encoding="utf-8") as file:
            file.write(text)
    except OSError as error:
        output.say("warning", f"The summary cannot be written to {path} ({error.strerror}).")
