"""Which prose each agent loads. Nothing is run: files are only read."""

from collections.abc import Sequence
from typing import Protocol

from rulerent.agents.launch import Launch
from rulerent.agents.loading import claude_code, codex, copilot, cursor, gemini, lookup
from rulerent.agents.loading.files import require_within_limit
from rulerent.agents.loading.folders import inwards, repository
from rulerent.agents.loading.tree import tree_of
from rulerent.core.agent_titles import TITLES
from rulerent.core.errors import InputError
from rulerent.core.pile import Loads, Pile, PileFile, Scope
from rulerent.disk.inside import belongs_to


class Loader(Protocol):
    VERSION: str | None
    """The version that was observed. None where the loader follows the maker's documentation."""
    SIGNS: tuple[str, ...]
    """The files and folders that show that a project uses the agent."""

    def load(self, launch: Launch, notes: list[str]) -> list[PileFile]: ...


LOADERS: dict[str, Loader] = {
    "claude-code": claude_code,
    "codex": codex,
    "gemini": gemini,
    "cursor": cursor,
    "copilot": copilot,
}


def check_agent(agent: str | None) -> None:
    if agent is not None and agent not in LOADERS:
        raise InputError(f"{agent!r} is no known agent. Choose one of {', '.join(LOADERS)}.", slug="usage")


def load_pile(launch: Launch, agent: str, *, keep_outside: bool = False) -> Pile:
    """The project's folders are listed once for each `Launch`, so make a new one to see new files.

    Without the user's config, a file that lies outside the repository is dropped, unless `keep_outside`.
    """
    loader = LOADERS[agent]
    notes: list[str] = []
    files = loader.load(launch, notes)
    if not launch.user and not keep_outside:
        files = _inside(launch, files, notes)
    for file in files:
        if file.text and not file.cut and not file.kind.listed:
            require_within_limit(file)
    if not tree_of(launch).complete:
        notes.append(
            "The project is too large or deep to search in full, so files in deep folders may be missing."
        )
    files.sort(key=lambda file: list(Loads).index(file.loads))
    basis = "observed" if loader.VERSION else "documented"
    return Pile(agent, basis, loader.VERSION, tuple(files), tuple(notes))


def likeliest_pile(launch: Launch, agents: Sequence[str], *, keep_outside: bool = False) -> Pile:
    """The pile of the agent that the project is most surely written for; the first of those that tie."""
    piles = []
    for agent in agents:
        piles.append(load_pile(launch, agent, keep_outside=keep_outside))
        if all(_claim(piles[-1])):
            break
    return max(piles, key=_claim)


def has_config(launch: Launch, agent: str) -> bool:
    """Whether the project shows signs of the agent. The user's own config is no such sign."""
    signs = LOADERS[agent].SIGNS
    own = (launch.claude_dir, launch.codex_dir, launch.home / ".gemini", launch.home / ".cursor")
    for folder in inwards(launch):
        if any(lookup.exists(folder / sign) and folder / sign not in own for sign in signs):
            return True
        if any(lookup.miscased(folder / sign) for sign in signs if sign.endswith(".md")):
            return True
    names = {sign for sign in signs if sign.endswith(".md") and "/" not in sign}
    return bool(tree_of(launch).holding(names, below=launch.cwd))


def places_looked(launch: Launch, agent: str) -> list[str]:
    return [launch.shown(folder / sign) for folder in inwards(launch) for sign in LOADERS[agent].SIGNS]


def title_of(agent: str) -> str:
    return TITLES[agent]


def _claim(pile: Pile) -> tuple[bool, ...]:
    """How surely the project is this agent's. The user's own files load anywhere, so they show least."""
    own = [file for file in pile.files if file.scope in (Scope.PROJECT, Scope.LOCAL)]
    return (
        any(file.loads is Loads.ALWAYS and not file.kind.listed for file in own),
        any(file.loads is not Loads.NEVER for file in own),
        bool(own),
        bool(pile.files),
    )


def _inside(launch: Launch, files: list[PileFile], notes: list[str]) -> list[PileFile]:
    top, kept = repository(launch), []
    for file in files:
        if not file.outside or belongs_to(top, file.real):
            kept.append(file)
        elif file.loads is not Loads.NEVER:
            notes.append(f"{file.shown} loads, but is left out here because it is outside the repository.")
    return kept
