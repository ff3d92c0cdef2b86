"""`rulerent init`."""

from argparse import Namespace
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from rich.text import Text

from rulerent.cli import output
from rulerent.cli.next_step import next_command, next_line
from rulerent.core.errors import InputError
from rulerent.disk.writing import write_file
from rulerent.project.root import CONFIG_NAME, find_root
from rulerent.project.rules import has_rules
from rulerent.project.starter import Draft, draft_config
from rulerent.reports.layout import printable

_NO_HOOK = "No hook that can be measured was found in the agent settings of the project."


def run(arguments: Namespace) -> int:
    root = find_root(arguments.folder)
    path = root / CONFIG_NAME
    if not arguments.print and (path.exists() or path.is_symlink()):
        raise InputError(
            "it exists, and is left as it is. `rulerent init --print` shows a fresh one.",
            slug="config-exists",
            file=CONFIG_NAME,
        )
    draft = draft_config(root, partial(has_rules, root))
    if arguments.print:
        lines = [Text(draft.text.rstrip())]
    else:
        write_file(path, draft.text, new=True)
        lines = list(_outcome(arguments, path, draft))
    document = {
        "file": None if arguments.print else CONFIG_NAME,
        "policies": draft.policies,
        "text": draft.text,
        "warnings": [*draft.notes, *([] if draft.policies else [_NO_HOOK])],
    }
    output.show(arguments.json, document, lines)
    return 0


def _outcome(arguments: Namespace, path: Path, draft: Draft) -> Iterator[Text]:
    if draft.policies:
        yield Text(printable(f"Wrote {path}, with policies: {', '.join(draft.policies)}."))
        steps = {
            "rules": "lists the rules that are found",
            "ablate": "runs these hooks on this machine, to measure the rules",
        }
    else:
        yield Text(printable(f"Wrote {path}, with no policy. Its comments say what else can be measured."))
        steps = {"probes draft": "starts the probes that measure your instruction files"}
    for words, purpose in steps.items():
        yield next_line(next_command(arguments, *words.split()), purpose)
