"""The rules that the user wants whatever is measured of them."""

import json
import re
from fnmatch import fnmatchcase
from pathlib import Path

from rulerent.project.config import config_file, read_config
from rulerent.project.prose_config import read_prose_config


class Keep:
    """`keep` may stand at the top of rulerent.toml, in a [[policy]] or under [prose]."""

    def __init__(self, root: Path) -> None:
        self._everywhere: list[str] = []
        self._within: dict[str | None, list[str]] = {}
        if config_file(root):
            config = read_config(root)
            self._everywhere = config.keep
            self._within = {policy.name: policy.keep for policy in config.policy}
            self._within[None] = list(read_prose_config(root).keep) if "keep" in config.prose else []

    def holds(self, policy: str | None, *names: str) -> bool:
        """`names` are a rule's id, and whatever else the user may call it by, such as an entry's text."""
        return bool(self.entries_for(policy, *names))

    def entries_for(self, policy: str | None, *names: str) -> list[str]:
        """Those that hold the rule, as they are written."""
        entries, spellings = (*self._everywhere, *self._within.get(policy, ())), (*names, *map(_bare, names))
        return [entry for entry in entries if any(_names(entry, name) for name in spellings)]

    def strays(self, known: dict[str | None, list[str]]) -> list[str]:
        """The entries that name none of these rules, which are by policy."""
        scopes = [(self._everywhere, [name for names in known.values() for name in names])]
        scopes += [(self._within.get(policy, []), names) for policy, names in known.items()]
        return [
            entry
            for entries, names in scopes
            for entry in entries
            if not any(_names(entry, name) for name in names)
        ]


def _bare(text: str) -> str:
    """A rule's text without its quotes or its bullet."""
    try:
        return str(json.loads(text)) if text.startswith('"') else re.sub(r"^[-*+]\s+|^'|'$", "", text)
    except ValueError:
        return text.strip('"')


def _names(entry: str, name: str) -> bool:
    """`Bash(git *)` names that permission entry. Read as a glob, it would keep every later one for git."""
    return name == entry or (not entry.endswith(")") and fnmatchcase(name, entry))
