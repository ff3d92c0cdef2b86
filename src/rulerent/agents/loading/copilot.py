"""What Copilot CLI loads, by its documentation, which gives the files no order."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from rulerent.agents.launch import Launch
from rulerent.agents.loading import files, lookup
from rulerent.agents.loading.folders import inwards, repository
from rulerent.agents.loading.header import read_header
from rulerent.agents.loading.imports import Importer, settled
from rulerent.agents.loading.tree import tree_of
from rulerent.core.pile import Cause, Kind, Loads, PileFile, Scope
from rulerent.disk import inside

VERSION: str | None = None
SIGNS: tuple[str, ...] = (".github/copilot-instructions.md", ".github/instructions", ".github/hooks")

_IMPORTING = (".github/copilot-instructions.md", "AGENTS.md", "CLAUDE.md", ".claude/CLAUDE.md")
_HOPS = 50
"""None is documented."""


def load(launch: Launch, notes: list[str]) -> list[PileFile]:
    importer = Importer(launch, _HOPS, partial(_read, launch))
    found: list[PileFile] = []
    if launch.user and lookup.exists(path := launch.home / ".copilot/copilot-instructions.md"):
        found += importer.follow(files.unread(launch, path, Kind.INSTRUCTIONS, Scope.USER))
    if launch.user:
        found += _modular(launch, launch.home / ".copilot/instructions", Scope.USER)
    for folder in inwards(launch):
        found += _within(launch, folder, importer)
        found += files.miscased(launch, folder / _IMPORTING[0], Kind.INSTRUCTIONS)
        if folder in (repository(launch), launch.cwd):
            found += _modular(launch, folder / ".github/instructions")
    names = (".github", ".claude", "AGENTS.md", "CLAUDE.md", "GEMINI.md")
    for folder in tree_of(launch).holding(names, below=launch.cwd):
        why = f"when a file in {launch.shown(folder)}/ is used"
        nested = [*_within(launch, folder, importer), *_modular(launch, folder / ".github/instructions")]
        found += [files.conditional(file, why) if file.loads is Loads.ALWAYS else file for file in nested]
    return settled(list(_without_copies(found)))


def _within(launch: Launch, folder: Path, importer: Importer) -> Iterator[PileFile]:
    for name in _IMPORTING:
        if lookup.exists(folder / name):
            yield from importer.follow(files.unread(launch, folder / name, Kind.INSTRUCTIONS))
    file = files.find(launch, folder / "GEMINI.md", Kind.INSTRUCTIONS)
    if file and file.real not in importer.seen:
        yield files.unless_empty(file)


def _read(launch: Launch, file: PileFile) -> PileFile:
    allowed = inside.real(launch.home / ".copilot") if file.scope is Scope.USER else repository(launch)
    if file.kind is Kind.IMPORT and not file.real.is_relative_to(allowed):
        return files.never(file, Cause.UNAPPROVED, "an import must stay inside the repository")
    return files.unless_empty(files.whole(file))


def _modular(launch: Launch, folder: Path, scope: Scope | None = None) -> Iterator[PileFile]:
    for path in sorted(lookup.files_below(folder)):
        if path.name.endswith(".instructions.md"):
            yield _applied(files.whole(files.unread(launch, path, Kind.RULE, scope)))
        elif path.suffix == ".md":
            yield files.misnamed(launch, path, Kind.RULE, "the name must end in .instructions.md", scope)


def _applied(file: PileFile) -> PileFile:
    if file.loads is Loads.NEVER:
        return file
    header = read_header(file.source)
    file = files.unless_empty(files.without(file, header.omitted))
    globs = header.globs("applyTo")
    if {"**", "**/*"} & set(globs):
        return file
    if globs:
        return files.conditional(file, f"when a file that matches {', '.join(globs)} is used")
    return files.conditional(file, "when it is attached or picked, since it has no applyTo")


def _without_copies(found: list[PileFile]) -> Iterator[PileFile]:
    first: dict[str, PileFile] = {}
    for file in found:
        is_merged = file.kind is Kind.INSTRUCTIONS and file.loads is Loads.ALWAYS
        if is_merged and (original := first.setdefault(file.text, file)) is not file:
            yield files.never(file, Cause.SHADOWED, f"it is a copy of {original.shown}", original.path)
        else:
            yield file
