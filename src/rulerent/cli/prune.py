"""`rulerent prune`."""

import os
import sys
from argparse import Namespace
from pathlib import Path

from rulerent.agents.loading.lookup import read_text
from rulerent.cli import output
from rulerent.cli.consent import terms_of
from rulerent.core.errors import InputError
from rulerent.disk.writing import write_file
from rulerent.experiments.pruning.evidence import veiled
from rulerent.experiments.pruning.run import prune
from rulerent.reports.pruning import HEADING, pruning_document, pruning_lines, pruning_markdown
from rulerent.reports.verdicts import diff_lines


def run(arguments: Namespace) -> int:
    evidence = arguments.evidence and _free(arguments.folder / arguments.evidence)
    with output.progress() as progress:
        pruning = prune(
            arguments.folder,
            include=[name.strip() for names in arguments.include for name in names.split(",")],
            model=arguments.model,
            outside=arguments.outside,
            terms=terms_of(arguments),
            jobs=arguments.jobs,
            progress=progress,
        )
    if evidence:
        write_file(evidence, pruning_markdown(veiled(pruning, arguments.folder)))
    # Only a terminal gets the diff with its control characters spelt out. A pipe needs the very bytes.
    is_shown = sys.stdout.isatty() and bool(pruning.diff)
    lines = diff_lines(pruning.diff.decode(errors="replace").replace("\r\n", "\n")) if is_shown else ()
    output.show(arguments.json, pruning_document(pruning), lines)
    if not arguments.json:
        sys.stdout.buffer.write(b"" if is_shown else pruning.diff)
        sys.stdout.flush()
        output.aside(pruning_lines(pruning))
    return 0


def _free(path: Path) -> Path:
    """Checked before anything is spent. Only earlier evidence is written over."""
    if not path.parent.is_dir():
        raise InputError(
            f"{path.parent} is not a folder, so {path.name} cannot be written.", slug="no-folder"
        )
    if not os.access(path if path.exists() else path.parent, os.W_OK):
        raise InputError(f"{path} cannot be written. Name another file.", slug="no-file")
    if os.path.lexists(path) and (path.is_symlink() or not read_text(path).startswith(HEADING)):
        raise InputError(f"{path} exists, and would be overwritten. Name another file.", slug="file-exists")
    return path
