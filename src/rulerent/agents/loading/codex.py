"""What Codex loads: one file a folder, word for word, until a budget of bytes is spent."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from rulerent.agents.codex.config import CodexConfig, read_config
from rulerent.agents.launch import Launch
from rulerent.agents.loading import files, lookup
from rulerent.agents.loading.codex_skills import skills
from rulerent.agents.loading.folders import inwards
from rulerent.agents.loading.tree import tree_of
from rulerent.core.limits import INSTRUCTIONS_SIZE
from rulerent.core.pile import Cause, Kind, Loads, PileFile, Scope
from rulerent.disk.reading import is_file, read_start

VERSION: str | None = "0.177.3"
SIGNS: tuple[str, ...] = ("AGENTS.md", "AGENTS.override.md", ".codex", ".agents/skills")

_NAMES = ("AGENTS.override.md", "AGENTS.md")
_SCOPES = {"system": Scope.MANAGED, "user": Scope.USER, "project": Scope.PROJECT}


def load(launch: Launch, notes: list[str]) -> list[PileFile]:
    config = read_config(launch)
    notes += [f"Codex does not start as things are ({fault})." for fault in config.faults]
    return [
        *_developer_instructions(launch, config),
        *skills(launch, config),
        *(_global(launch) if launch.user else ()),
        *_project(launch, config),
        *_below(launch),
    ]


def _developer_instructions(launch: Launch, config: CodexConfig) -> list[PileFile]:
    key, text = "developer_instructions", config.developer_instructions
    layers = [layer for layer in config.layers if layer.is_loaded and key in layer.document]
    if not text:
        return []
    return [files.setting(launch, layers[-1].folder / "config.toml", _SCOPES[layers[-1].scope], key, text)]


def _global(launch: Launch) -> Iterator[PileFile]:
    """Here, unlike in a project, an empty override hides nothing."""
    winner = None
    for name in _NAMES:
        if file := files.find(launch, launch.codex_dir / name, Kind.INSTRUCTIONS, Scope.USER):
            file = _shadowed(file, winner) if winner else files.unless_empty(file)
            winner = winner or (file if file.loads is Loads.ALWAYS else None)
            yield file


def _project(launch: Launch, config: CodexConfig) -> Iterator[PileFile]:
    names = dict.fromkeys((*_NAMES, *filter(None, config.project_doc_fallback_filenames)))
    room = config.project_doc_max_bytes
    budget = f"the project's files share {room:,} bytes (project_doc_max_bytes)"
    folders = inwards(launch, config.project_root)
    found = [file for folder in folders for file in _candidates(launch, folder, list(names))]
    loop = next(
        (file for file in found if file.cause is Cause.UNREADABLE and lookup.is_loop(file.path)), None
    )
    for file in found:
        if file.loads is Loads.NEVER:
            yield file
        elif loop:
            why = f"{loop.shown} is a symlink loop, and Codex then drops all the project's files"
            yield files.never(file, Cause.UNREADABLE, why)
        elif config.trust == "untrusted":
            yield files.never(file, Cause.UNTRUSTED, "the project is marked as untrusted")
        elif room == 0:
            yield files.never(file, Cause.OVER_BUDGET, f"{budget}, and none are left")
        else:
            file, spent = _within(file, room, budget)
            room -= spent
            yield file


def _candidates(launch: Launch, folder: Path, names: list[str]) -> Iterator[PileFile]:
    winner = None
    for name in names:
        if file := files.find(launch, folder / name, Kind.INSTRUCTIONS):
            yield _shadowed(file, winner) if winner else files.unless_empty(file)
            winner = winner or (file if is_file(file.path) else None)
    yield from files.miscased(launch, folder / "AGENTS.md", Kind.INSTRUCTIONS)


def _shadowed(file: PileFile, winner: PileFile) -> PileFile:
    why = f"Codex takes one file from a folder, and {winner.shown} comes first"
    return files.never(file, Cause.SHADOWED, why, winner.path)


def _within(file: PileFile, room: int, why: str) -> tuple[PileFile, int]:
    """The file as far as there is room for it, and the bytes that it takes."""
    data = read_start(file.path, min(room, INSTRUCTIONS_SIZE.most))
    text = data.decode(errors="replace")
    # The cut may fall inside a character, and the model then gets a mark for the part that is left.
    offset = len(text) if file.source.startswith(text) else len(text) - 1
    if file.source[offset:].strip():
        file = files.cut(file, offset, why, trim=False)
    else:
        file = replace(file, kept=((0, offset),))
    return replace(file, text=text), len(data) if text.strip() else 0


def _below(launch: Launch) -> Iterator[PileFile]:
    for folder in tree_of(launch).holding(_NAMES, below=launch.cwd):
        why = f"it loads only when Codex is started in {launch.shown(folder)}/ or below"
        for file in _candidates(launch, folder, list(_NAMES)):
            yield file if file.loads is Loads.NEVER else files.never(file, Cause.ELSEWHERE, why)
