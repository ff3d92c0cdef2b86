"""`rulerent report`."""

import sys
from argparse import Namespace
from pathlib import Path

from rich.text import Text

from rulerent.cli import output
from rulerent.core.errors import InputError
from rulerent.core.overview import Overview
from rulerent.core.printing import printable
from rulerent.disk.inside import real
from rulerent.disk.reading import read_start
from rulerent.disk.writing import write_file
from rulerent.experiments.overview import overview
from rulerent.reports.format import Document
from rulerent.reports.markdown_report import markdown_report
from rulerent.reports.overview_words import MARK, finding_words, headline
from rulerent.reports.sarif import sarif_report

_HEAD = 1_000


def run(arguments: Namespace) -> int:
    kind, target = arguments.format, arguments.output and arguments.folder / arguments.output
    if kind == "html" and not target and not arguments.json and sys.stdout.isatty():
        raise InputError("HTML is of no use on a terminal. Add `-o report.html`.", slug="usage")
    result = overview(arguments.folder, personal=arguments.personal)
    text = _rendered(result, kind)
    content = text.encode(errors="backslashreplace")
    if target:
        _write(target, content)
    said = [Text(printable(f"Wrote {target}. {headline(result)}. {finding_words(result)}"))] if target else []
    where = {"report": kind, "file": target and str(target), "content": None if target else text}
    output.show(arguments.json, where | _document(result), said)
    if not target and not arguments.json:
        sys.stdout.buffer.write(content)
        sys.stdout.buffer.flush()
    return 0


def _rendered(result: Overview, kind: str) -> str:
    if kind == "html":
        # Jinja is slow to import.
        from rulerent.reports.html import html_report

        return html_report(result)
    return {"markdown": markdown_report, "sarif": sarif_report}[kind](result)


def _document(result: Overview) -> Document:
    unscored = [f"Study {one.folder} is not scored: {one.problem}" for one in result.studies if one.problem]
    return {
        "summary": result.summary,
        "severities": result.severities,
        "studies": [{"folder": one.folder, "scored": one.result is not None} for one in result.studies],
        "warnings": [*result.omissions, *unscored],
    }


def _write(target: Path, content: bytes) -> None:
    """`-o AGENTS.md` must not cost anyone their config."""
    try:
        if target.exists() and not (target.is_file() or target.is_dir()):
            # A pipe, or a device such as /dev/stdout.
            target.write_bytes(content)
            return
        if target.is_file() and (head := read_start(target, _HEAD)).strip() and not _is_report(head):
            message = "it is not a report, and would be written over. Name another file, or delete it."
            raise InputError(message, slug="not-empty", file=str(target))
        write_file(real(target), content)
    except OSError as error:
        message = f"it cannot be written ({error.strerror}). Name another file."
        raise InputError(message, slug="no-file", file=str(target)) from None


def _is_report(head: bytes) -> bool:
    """A file that only mentions the command is none."""
    return head.startswith(f"## {MARK}: ".encode()) or any(
        f'{key}"{MARK}"'.encode() in head for key in ("content=", '"fullName": ')
    )
