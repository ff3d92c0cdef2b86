"""All that a decision depends on besides the call."""

from collections.abc import Iterator
from dataclasses import dataclass

from rulerent.agents.claude.entries import Entry, ListName
from rulerent.agents.claude.folders import Folders
from rulerent.agents.claude.forms import Forms
from rulerent.agents.claude.rulebook import Rulebook


@dataclass(frozen=True)
class Session:
    rules: Rulebook
    folders: Folders
    mode: str
    cwd: str
    """Where the shell stands now, which need not be where the agent started."""

    def path_rule(self, list_name: ListName, tool: str, path: str) -> tuple[Entry, bool] | None:
        """The entry for a path, and whether it surely applies. An allow must also cover a link's target."""
        hits = [self.rules.for_path(list_name, tool, each) for each in self.folders.spellings(path)]
        found = [hit for hit in hits if hit]
        if not found or (list_name == "allow" and len(found) < len(hits)):
            return None
        choose = min if list_name == "allow" else max
        return choose(found, key=lambda hit: hit[1])

    def command_rules(self, list_name: ListName, forms: Forms) -> Iterator[tuple[Entry, bool]]:
        """The entries that match a spelling of a command, and whether each surely applies."""
        for text in forms.all:
            yield from ((entry, text in forms.sure) for entry, _ in self.rules.for_command(list_name, text))

    def shown(self, path: str) -> str:
        return f"`{path.removeprefix(f'{self.folders.launch.root}/')}`"
