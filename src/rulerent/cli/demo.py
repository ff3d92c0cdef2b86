"""`rulerent demo`."""

import shlex
from argparse import Namespace
from pathlib import Path

from rich.text import Text

from rulerent.cli import output
from rulerent.cli.model_flags import MODEL_FLAGS, refuse_flags
from rulerent.project.example import copy_example, copy_prose_example
from rulerent.workspace.temporary import temporary_folder


def run(arguments: Namespace) -> int:
    with temporary_folder() as temporary:
        folder = arguments.folder / arguments.target if arguments.target else temporary
        (_prose if arguments.prose else _policies)(arguments, folder)
    return 0


def _policies(arguments: Namespace, folder: Path) -> None:
    from rulerent.experiments.ablation import ablate
    from rulerent.reports.documents import sweep_document
    from rulerent.reports.sweep import sweep_lines

    refuse_flags(arguments, MODEL_FLAGS, "without --prose. Add that, or leave it out")
    copy_example(folder)
    with output.progress() as progress:
        sweep = ablate(folder, jobs=arguments.jobs, progress=progress)
    hint = f"See why a rule is broken: rulerent ablate -C {shlex.quote(str(folder))} --rule any-sudo"
    lines = [*sweep_lines(sweep, None), _next_step(arguments, hint)]
    output.show(arguments.json, sweep_document(sweep, None), lines)


def _prose(arguments: Namespace, folder: Path) -> None:
    from rulerent.cli.consent import terms_of
    from rulerent.experiments.prose.ablation import ablate_prose
    from rulerent.reports.prose import prose_lines
    from rulerent.reports.prose_document import prose_document

    refuse_flags(arguments, {"jobs": "--jobs"}, "on prose. Leave it out")
    copy_prose_example(folder)
    chosen = {name: getattr(arguments, name) for name in ("model", "pack", "seed")}
    with output.progress() as progress:
        sweep = ablate_prose(folder, **chosen, terms=terms_of(arguments), progress=progress)
    flags = [f"--{name}={value}" for name, value in chosen.items() if value is not None]
    command = shlex.join(["rulerent", "ablate", "--prose", "-C", str(folder), *flags, "--rule", "ID"])
    lines = [*prose_lines(sweep, None), _next_step(arguments, f"See one rule's replies: {command}")]
    output.show(arguments.json, prose_document(sweep, None), lines)


def _next_step(arguments: Namespace, in_kept_copy: str) -> Text:
    command = "rulerent demo --prose DIR" if arguments.prose else "rulerent demo DIR"
    keep = f"`{command}` keeps the example, for you to read and change."
    return Text(f"\n{in_kept_copy if arguments.target else keep}")
