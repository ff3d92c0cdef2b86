"""The broad allow rules that Codex deletes from the user's default.rules the first time that it starts."""

import json
import os
import re
from dataclasses import replace

from rulerent.agents.codex.prefix import Entry
from rulerent.agents.codex.rules_file import RulesFile
from rulerent.agents.launch import Launch

_DONE = ".sandbox_migration"
_AS_SAVED = re.compile(rb'prefix_rule\(pattern=(\[.*\]), decision="allow"\)\r?')
_BROAD_ALONE_OR_WITH = {
    "env git osascript pypy pypy3 pythonw pyw rm rscript sudo": "",
    "bash sh zsh /bin/bash /bin/sh /bin/zsh": "-c -lc",
    "dash fish ksh": "-c",
    "julia lua node nodejs perl ruby": "-e",
    "python python3": "-c -",
    "py": "-3",
    "php": "-r",
    "bun": "-e run",
    "deno": "eval",
    "cmd cmd.exe": "/c /k",
    "powershell powershell.exe": "-c -command -encodedcommand -file",
    "pwsh": "-c -e -f -command -encodedcommand -file",
}
_BROAD = [[manager, "run"] for manager in ("npm", "pnpm", "yarn")] + [
    [program, *rest]
    for programs, options in _BROAD_ALONE_OR_WITH.items()
    for program in programs.split()
    for rest in ([], *([option] for option in options.split()))
]


def purged(file: RulesFile, launch: Launch) -> RulesFile:
    """The file less those rules, where the purge is still to come."""
    is_default = file.shown == launch.shown(launch.codex_dir / "rules" / "default.rules")
    if not is_default or os.path.lexists(launch.codex_dir / _DONE):
        return file
    lines = file.content.split(b"\n")
    return replace(file, entries=tuple(entry for entry in file.entries if not _is_doomed(entry, lines)))


def _is_doomed(entry: Entry, lines: list[bytes]) -> bool:
    """Only a line in the very form in which Codex saves an approval."""
    saved = _AS_SAVED.fullmatch(lines[entry.place.line - 1].lower())
    try:
        return saved is not None and json.loads(saved[1]) in _BROAD
    except ValueError:
        return False
