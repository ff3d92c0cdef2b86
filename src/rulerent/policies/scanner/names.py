"""From the id that an engine reports to the rules that it may mean."""

import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import PurePosixPath

from rulerent.core.rule import Rule


def own_name(rule: Rule) -> str:
    return re.sub(r"(?:~\d+)+$", "", rule.id)


def ends_in(reported: str, name: str) -> bool:
    """semgrep puts the folders of a rule's file before its id, with dots between."""
    return reported == name or reported.endswith(f".{name}")


class Names:
    def __init__(self, rules: Iterable[Rule]) -> None:
        self._rules: dict[str, list[Rule]] = defaultdict(list)
        for rule in rules:
            folders = [part.lstrip(".") for part in PurePosixPath(rule.file).parent.parts]
            for name in {own_name(rule), ".".join([*folders, own_name(rule)])}:
                self._rules[name].append(rule)

    def rules(self, reported: str) -> list[Rule]:
        """By the longest ending that names any. Empty for a rule of the engine's own."""
        parts = reported.split(".")
        endings = (".".join(parts[start:]) for start in range(len(parts)))
        return next((self._rules[ending] for ending in endings if ending in self._rules), [])

    def all_of(self, reported: Iterable[str]) -> set[Rule]:
        return {rule for one in reported for rule in self.rules(one)}
