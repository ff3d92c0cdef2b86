"""`rulerent demo`."""

import shlex
import tempfile
from argparse import Namespace
from pathlib import Path

from rich.text import Text

from rulerent.cli import output
from rulerent.experiments.ablation import ablate
from rulerent.project.example import copy_example
from rulerent.reports.documents import sweep_document
from rulerent.reports.sweep import sweep_lines


def run(arguments: Namespace) -> int:
    with tempfile.TemporaryDirectory(prefix="rulerent-demo-") as temporary, output.progress() as progress:
        folder = arguments.folder / arguments.target if arguments.target else Path(temporary)
        copy_example(folder)
        sweep = ablate(folder, jobs=arguments.jobs, progress=progress)
    hint = (
        f"See why a rule is broken: rulerent ablate -C {shlex.quote(str(folder))} --rule any-sudo"
        if arguments.target
        else "`rulerent demo DIR` keeps the example, for you to read and change."
    )
    output.show(arguments.json, sweep_document(sweep, None), [*sweep_lines(sweep, None), Text(f"\n{hint}")])
    return 0
