"""What Cursor loads, by its documentation. User and team rules are kept in the editor, not in files."""

import re
from collections.abc import Iterator
from pathlib import Path

from rulerent.agents.launch import Launch
from rulerent.agents.loading import files, lookup
from rulerent.agents.loading.folders import inwards
from rulerent.agents.loading.header import Header, read_header
from rulerent.agents.loading.imports import settled
from rulerent.agents.loading.tree import tree_of
from rulerent.core.pile import Kind, Loads, PileFile
from rulerent.disk.reading import is_folder

VERSION: str | None = None
SIGNS: tuple[str, ...] = (".cursor", ".cursorrules")


def load(launch: Launch, notes: list[str]) -> list[PileFile]:
    found = [file for folder in inwards(launch) for file in _within(launch, folder, ".cursorrules")]
    for folder in tree_of(launch).holding((".cursor", "AGENTS.md"), below=launch.cwd):
        where = f"when a file in {launch.shown(folder)}/ is used"
        nested = _within(launch, folder)
        found += [files.conditional(file, where) if file.loads is Loads.ALWAYS else file for file in nested]
    return settled(found)


def _within(launch: Launch, folder: Path, *legacy: str) -> Iterator[PileFile]:
    for path in sorted(lookup.files_below(folder / ".cursor/rules")):
        if path.suffix == ".mdc":
            yield _rule(files.whole(files.unread(launch, path, Kind.RULE)))
        elif path.suffix == ".md" and path.name != "AGENTS.md":
            yield files.misnamed(launch, path, Kind.RULE, "a rule's name must end in .mdc")
    for name in (*legacy, "AGENTS.md"):
        if not is_folder(folder / name) and (file := files.find(launch, folder / name, Kind.INSTRUCTIONS)):
            yield files.unless_empty(file)


def _rule(file: PileFile) -> PileFile:
    if file.loads is Loads.NEVER:
        return file
    header = read_header(file.source)
    file = files.unless_empty(files.without(file, header.omitted))
    if _value(header, "alwaysApply").lower().startswith("true"):
        return file
    if globs := ", ".join(header.globs("globs")) or _value(header, "globs"):
        return files.conditional(file, f"when a file that matches {globs} is used")
    if _value(header, "description"):
        return files.conditional(file, "when the model picks it by its description")
    return files.conditional(file, "when it is mentioned by name")


def _value(header: Header, key: str) -> str:
    """Cursor itself writes front matter that is not YAML, so a line is taken as it stands."""
    start, end = header.span(key) or (0, 0)
    return " ".join(re.sub(r"[\[\]\"']", "", header.source[start:end]).split())
