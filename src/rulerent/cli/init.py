"""`rulerent init`."""

from argparse import Namespace
from functools import partial

from rich.text import Text

from rulerent.cli import output
from rulerent.core.errors import InputError
from rulerent.project.root import CONFIG_NAME, find_root
from rulerent.project.rules import has_rules
from rulerent.project.starter import draft_config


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
    warnings = list(draft.notes)
    if not draft.policies:
        warnings.append(
            f"No hook that can be measured was found in the agent settings of {root}. Add a [[policy]] by "
            "hand."
        )
    if arguments.print:
        lines = [Text(draft.text.rstrip())]
    else:
        with path.open("x", encoding="utf-8") as file:
            file.write(draft.text)
        lines = [Text(f"Wrote {path}, with policies: {', '.join(draft.policies) or 'none'}.")]
        lines += [
            Text(
                "Next: `rulerent rules` lists the rules, and `rulerent ablate` runs the hooks to measure "
                "them."
            )
        ] * bool(draft.policies)
    document = {
        "file": None if arguments.print else CONFIG_NAME,
        "policies": draft.policies,
        "text": draft.text,
        "warnings": warnings,
    }
    output.show(arguments.json, document, lines)
    return 0
