"""What Gemini CLI loads, by its documentation."""

from functools import partial
from pathlib import Path

from rulerent.agents.launch import Launch
from rulerent.agents.loading import files, lookup
from rulerent.agents.loading.folders import inwards, repository
from rulerent.agents.loading.imports import Importer, settled
from rulerent.agents.loading.tree import tree_of
from rulerent.core.pile import Cause, Kind, PileFile, Scope
from rulerent.disk import inside

VERSION: str | None = None
SIGNS: tuple[str, ...] = ("GEMINI.md", ".gemini/settings.json", ".gemini/commands", ".gemini/skills")
"""Not `.gemini` itself, which the code review service uses too."""

_HOPS = 5


def load(launch: Launch, notes: list[str]) -> list[PileFile]:
    names = _names(launch)
    importer = Importer(launch, _HOPS, partial(_read, launch))

    def within(folder: Path, scope: Scope | None = None) -> list[PileFile]:
        paths = [folder / name for name in names if lookup.exists(folder / name)]
        tops = [files.unread(launch, path, Kind.INSTRUCTIONS, scope) for path in paths]
        return [file for top in tops for file in importer.follow(top)]

    found = within(launch.home / ".gemini", Scope.USER) if launch.user else []
    for folder in inwards(launch):
        found += within(folder)
        found += files.miscased(launch, folder / names[0], Kind.INSTRUCTIONS)
    for folder in tree_of(launch).holding(names, below=launch.cwd):
        why = f"when a file in {launch.shown(folder)}/ is used"
        found += [files.conditional(file, why) for file in within(folder)]
    return settled(found)


def _names(launch: Launch) -> list[str]:
    for folder in (launch.cwd, launch.home) if launch.user else (launch.cwd,):
        value = lookup.read_json(folder / ".gemini/settings.json", "context", "fileName")
        names = [name for name in (value if isinstance(value, list) else [value]) if isinstance(name, str)]
        if names := [name for name in names if name.strip()]:
            return names
    return ["GEMINI.md"]


def _read(launch: Launch, file: PileFile) -> PileFile:
    allowed = inside.real(launch.home / ".gemini") if file.scope is Scope.USER else repository(launch)
    if file.kind is Kind.IMPORT and not file.real.is_relative_to(allowed):
        return files.never(file, Cause.UNAPPROVED, "an import must stay inside the project")
    return files.unless_empty(files.whole(file))
