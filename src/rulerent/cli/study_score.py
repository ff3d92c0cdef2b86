"""`rulerent study score`."""

from argparse import Namespace
from pathlib import Path

from rich.text import Text

from rulerent.cli import output
from rulerent.core.errors import InputError
from rulerent.core.study_result import StudyResult
from rulerent.disk.writing import write_file
from rulerent.experiments.study.scoring import import_replies, score_study, write_prompts
from rulerent.experiments.study.scoring.handout import CALLS_NAME
from rulerent.reports.layout import count, printable
from rulerent.reports.study.result import result_lines
from rulerent.reports.study.result_document import result_document
from rulerent.reports.study.result_markdown import REPORT_NAME, result_markdown


def run(arguments: Namespace) -> int:
    folder = arguments.folder / arguments.study
    if arguments.prompts:
        return _hand_out(arguments, folder)
    if arguments.gathered:
        imported = import_replies(folder, arguments.folder / arguments.gathered)
        for warning in imported.warnings:
            output.say("warning", warning)
        output.aside([Text(f"Replies imported: {imported.new:,} new, {imported.known:,} known already.")])
    result = score_study(arguments.folder, arguments.study)
    report = str(arguments.study / REPORT_NAME) if _keep(folder, result) else None
    footer = [Text(), Text(printable(f"The full report is in {report}."))] if report else []
    output.show(
        arguments.json, {**result_document(result), "report": report}, [*result_lines(result), *footer]
    )
    return 0


def _hand_out(arguments: Namespace, folder: Path) -> int:
    if arguments.gathered:
        raise InputError("--prompts and --import do not go together. Give one at a time.", slug="usage")
    calls = write_prompts(folder, arguments.folder / arguments.prompts)
    listing = str(arguments.prompts / CALLS_NAME)
    lines = (
        f"{listing} lists {count(calls, 'call')} in their order, and the files of their prompts.",
        "Ask each in a fresh context, fill in its `text`, and give the file to --import.",
    )
    output.show(arguments.json, {"calls": calls, "file": listing}, (Text(printable(line)) for line in lines))
    return 0


def _keep(folder: Path, result: StudyResult) -> bool:
    """A stranger's copy may be read-only, and can be scored all the same."""
    try:
        write_file(folder / REPORT_NAME, result_markdown(result))
    except OSError as error:
        output.say("warning", f"{REPORT_NAME} could not be written ({error.strerror}).")
        return False
    return True
