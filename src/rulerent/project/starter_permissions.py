"""The part of a first rulerent.toml that offers to measure the project's permission entries."""

from pathlib import Path

from rulerent.agents.claude.entries import entries_of
from rulerent.agents.claude.scopes import read_settings
from rulerent.agents.codex.rules import read_rules
from rulerent.agents.launch import Launch
from rulerent.core.toml_text import plainest_string

_OFFER = """
# To measure the permission entries too, label some calls and uncomment this. No builtin corpus can say which
# calls should run without a prompt; `rulerent cases replay LOGS --draft cases/calls.jsonl` drafts your own.
# [[policy]]
# name = "{name}"
# kind = "permissions"
# files = [{files}]
# corpus = ["cases/calls.jsonl", "builtin:destructive-commands"]
"""


def offer_permissions(root: Path) -> str:
    launch = Launch.at(root, root, user=False)
    settings = [file for file in read_settings(launch) if entries_of(file, launch)]
    # A personal file is absent from other clones, where the policy could then not be read.
    shared = [file for file in settings if file.scope != "local"]
    files = {
        "permissions": [file.shown for file in shared or settings],
        "codex-rules": [file.shown for file in read_rules(launch) if file.entries],
    }
    return "".join(
        _OFFER.format(name=name, files=", ".join(map(plainest_string, paths)))
        for name, paths in files.items()
        if paths
    )
