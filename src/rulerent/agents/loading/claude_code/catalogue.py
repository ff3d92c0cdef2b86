"""The subagents, skills and commands that Claude Code lists for the model."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from rulerent.agents.launch import Launch
from rulerent.agents.loading import files, lookup
from rulerent.agents.loading.claude_code.reading import condition
from rulerent.agents.loading.folders import inwards
from rulerent.agents.loading.header import Header, read_header
from rulerent.agents.loading.listing import cut_short, listed
from rulerent.agents.loading.tree import tree_of
from rulerent.core.pile import Cause, CharRange, Kind, Loads, PileFile, Scope
from rulerent.disk.reading import is_file

LONGEST_DESCRIPTION = 1_536
_LONGEST_FIRST_LINE = 100
_ALIAS = re.compile(r"\S+")
_ROOM = 23_800
"""What the default model's 30,000 characters leave after Claude Code's own skills. It varies with both."""
NO_ROOM = "the list of skills is full"

Home = tuple[Path, Scope | None]


@dataclass(frozen=True)
class _Entry:
    name: str
    file: PileFile


def catalogue(launch: Launch, notes: list[str]) -> list[PileFile]:
    managed: list[Home] = [(launch.managed_dir / ".claude", Scope.MANAGED)] if launch.user else []
    user: list[Home] = [(launch.claude_dir, Scope.USER)] if launch.user else []
    homes = (*managed, *_project_homes(launch, "agents"), *user)
    subagents = _first_of_each([entry for home in homes for entry in _subagents(launch, *home)])
    homes = (*managed, *user, *_project_homes(launch, "skills"))
    skills = [entry for home in homes for entry in _skills(launch, *home)]
    homes = (*managed, *user, *_project_homes(launch, "commands"))
    commands = [entry for home in homes for entry in _commands(launch, *home)]
    callable_ = _first_of_each([*skills, *sorted(commands, key=_by_name)])
    nested = [
        files.conditional(entry.file, f"when a file in {launch.shown(folder)}/ is used")
        for folder in tree_of(launch).holding([".claude"], below=launch.cwd)
        for entry in _skills(launch, folder / ".claude", None)
    ]
    return [*(entry.file for entry in sorted(subagents, key=_by_name)), *_fitted(callable_, notes), *nested]


def _project_homes(launch: Launch, kind: str) -> list[Home]:
    """Nearest first. Without git the search goes on upwards, as far as the home folder."""
    top = Path(launch.cwd.anchor) if launch.user and launch.git_root is None else None
    folders = inwards(launch, top)[::-1]
    # A linked worktree that has no such folder borrows that of its main checkout.
    if (main := launch.outer_checkout) and not lookup.exists(folders[-1] / ".claude" / kind):
        folders.append(main)
    return [(folder / ".claude", None) for folder in folders if not launch.home.is_relative_to(folder)]


def _by_name(entry: _Entry) -> str:
    return entry.name.casefold()


def _first_of_each(entries: list[_Entry]) -> list[_Entry]:
    winners: dict[str, PileFile] = {}
    seen: set[Path] = set()
    found = []
    for entry in entries:
        file = entry.file
        if file.real in seen:
            continue
        seen.add(file.real)
        if file.loads is not Loads.NEVER and (winner := winners.setdefault(entry.name, file)) is not file:
            file = files.never(file, Cause.SHADOWED, f"{winner.shown} has the same name", winner.path)
        found.append(_Entry(entry.name, file))
    return found


def _fitted(entries: list[_Entry], notes: list[str]) -> Iterator[PileFile]:
    """Every name is listed, and descriptions while there is room."""
    room = _ROOM - sum(len(f"- {e.name}\n") for e in entries if e.file.loads is Loads.ALWAYS)
    crowded = 0
    for entry in entries:
        length = len(entry.file.text) - len(f"- {entry.name}") if entry.file.loads is Loads.ALWAYS else 0
        if length <= max(room, 0):
            room -= length
            yield entry.file
        else:
            crowded += 1
            yield replace(cut_short(entry.file, 0, NO_ROOM), text=f"- {entry.name}")
    if crowded:
        notes.append(
            f"The list of skills is full, so about {crowded} are listed without a description."
            " Which ones depends on the model and on what has been used lately."
        )


def _subagents(launch: Launch, home: Path, scope: Scope | None) -> Iterator[_Entry]:
    for path in sorted(path for path in lookup.files_below(home / "agents") if path.suffix == ".md"):
        file = files.whole(files.unread(launch, path, Kind.SUBAGENT, scope))
        header = read_header(file.source, loose=True)
        name, description = header.text("name"), header.text("description").replace("\\n", "\n")
        if name and description and isinstance(header.fields["name"], str):
            file = listed(file, header, f"- {name}: {description}", [header.span("description")])
        elif file.loads is not Loads.NEVER:
            why = (
                "it needs a name and a description, as text"
                if header.valid
                else "its front matter is not valid YAML"
            )
            file = files.never(file, Cause.FRONT_MATTER, why)
        yield _Entry(name, file)


def _skills(launch: Launch, home: Path, scope: Scope | None) -> Iterator[_Entry]:
    for path in sorted(lookup.children(home / "skills")):
        if file := files.find(launch, path / "SKILL.md", Kind.SKILL, scope):
            yield _Entry(path.name, _described(path.name, file))
        else:
            yield from (_Entry(path.name, file) for file in _misplaced(launch, path, scope))


def _misplaced(launch: Launch, path: Path, scope: Scope | None) -> list[PileFile]:
    why = "a skill must be .claude/skills/NAME/SKILL.md"
    strays = (
        [path] if path.suffix == ".md" else [child / "SKILL.md" for child in sorted(lookup.children(path))]
    )
    found = [files.misnamed(launch, stray, Kind.SKILL, why, scope) for stray in strays if is_file(stray)]
    return [*files.miscased(launch, path / "SKILL.md", Kind.SKILL, scope), *found]


def _commands(launch: Launch, home: Path, scope: Scope | None) -> Iterator[_Entry]:
    for path in sorted(path for path in lookup.files_below(home / "commands") if path.suffix == ".md"):
        parts = path.relative_to(home / "commands").with_suffix("").parts
        if path.name == "SKILL.md":
            parts = parts[:-1]
        elif is_file(path.with_name("SKILL.md")):
            continue
        name = ":".join(parts)
        yield _Entry(name, _described(name, files.whole(files.unread(launch, path, Kind.COMMAND, scope))))


def _described(name: str, file: PileFile) -> PileFile:
    if file.loads is Loads.NEVER:
        return file
    header = read_header(file.source, loose=True)
    if header.is_on("disable-model-invocation"):
        return files.never(file, Cause.HIDDEN, "disable-model-invocation keeps it from the model")
    description, span = header.text("description"), header.span("description")
    if not description:
        description, span = _first_line(file.source, header)
    description = " ".join(" - ".join(filter(None, (description, header.text("when_to_use")))).split())
    is_long = len(description) > LONGEST_DESCRIPTION
    if is_long:
        description = description[: LONGEST_DESCRIPTION - 1] + "…"
    if file.kind is Kind.SKILL and header.text("name") != name and _ALIAS.fullmatch(header.text("name")):
        name = f"{name} ({header.text('name')})"
    file = listed(file, header, f"- {name}: {description}", [span, header.span("when_to_use")])
    if is_long:
        why = f"a description is cut at {LONGEST_DESCRIPTION:,} characters"
        file = cut_short(file, LONGEST_DESCRIPTION - 1, why)
    return files.conditional(file, paths) if file.kind is Kind.SKILL and (paths := condition(file)) else file


def _first_line(source: str, header: Header) -> tuple[str, CharRange | None]:
    found = re.compile(r"[\s\ufeff]*(?:#+[ \t]+)?(.*)").match(source, header.end)
    line = found[1].strip() if found else ""
    if len(line) > _LONGEST_FIRST_LINE:
        line = line[: _LONGEST_FIRST_LINE - 3] + "..."
    return line, found.span(1) if found else None
