"""Puts one variant of the pile into a seat, and checks that the agent will load it and nothing else."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import NoReturn

from rulerent.agents.loading import disk, files, title_of
from rulerent.agents.loading.imports import imports_of
from rulerent.core.errors import MeasurementError
from rulerent.core.pile import Kind, Loads, PileFile
from rulerent.core.request import PileText, Variant
from rulerent.models.agent.origin import Origin, prose_of
from rulerent.models.agent.seat import Seat
from rulerent.workspace.relocation import relocated_bytes

_MOST_FALLBACKS = 8


def place_pile(seat: Seat, pile: Variant, settings: Mapping[Path, bytes]) -> None:
    """`settings` are the agent's own files, by their paths in the original."""
    origin = seat.origin
    seat.copy.restore()
    seat.cwd.mkdir(parents=True, exist_ok=True)
    # The loaders look for it, to tell where the repository ends.
    (seat.copy.top / ".git").mkdir()
    for path, content in settings.items():
        _place(seat, path, relocated_bytes(content, origin.root, seat.root) if seat.is_full else content)
    paths = {_original(origin, file): file for file in pile}
    for path, file in paths.items():
        # Imports are resolved from the real file, so a link stays a link.
        real = disk.real(path)
        real = real if real.is_relative_to(origin.top) and real not in paths else path
        _place(seat, real, _content(seat, file, real).encode(errors="replace"))
        _place(seat, path, seat.mirror(real))
    _check(seat, {disk.real(seat.mirror(path)): file for path, file in paths.items()})


def _place(seat: Seat, original: Path, content: bytes | Path | None) -> None:
    seat.copy.place(str(original.relative_to(seat.origin.top)), content)


def _original(origin: Origin, file: PileText) -> Path:
    path = Path(os.path.normpath(origin.root / file.path))
    if not path.is_relative_to(origin.top):
        _refuse(origin, f"{file.path} lies outside the repository, where a copy cannot stand in for it")
    return path


def _content(seat: Seat, file: PileText, real: Path) -> str:
    if seat.origin.agent == "claude-code":
        return seat.inward(_with_relative_imports(seat.origin, file.source, real))
    # What lay beyond Codex's budget of bytes would move into it when a rule is taken out.
    is_whole = file.source.lstrip("\ufeff").split() == file.text.split()
    return seat.inward(file.source if is_whole else file.text)


def _with_relative_imports(origin: Origin, source: str, real: Path) -> str:
    """An import by a full path would name the original."""
    lines = source.split("\n")
    file = replace(files.unread(origin.alone, real, Kind.INSTRUCTIONS), real=real, source=source)
    for found in imports_of(origin.alone, file):
        target = found.target if found.target.is_relative_to(origin.top) else disk.real(found.target)
        if found.written.startswith(("/", "~/")) and target.is_relative_to(origin.top):
            old, new = (
                name.replace(" ", "\\ ") for name in (found.written, os.path.relpath(target, real.parent))
            )
            lines[found.line - 1] = lines[found.line - 1].replace(f"@{old}", f"@./{new}")
    return "\n".join(lines)


def _check(seat: Seat, wanted: Mapping[Path, PileText]) -> None:
    found = _without_fallbacks(seat, wanted)
    loaded = {file.real: file for file in found if file.loads is Loads.ALWAYS}
    for file in loaded.values():
        if file.real not in wanted:
            _refuse(seat.origin, f"{file.shown} would load too, and it is no part of the pile")
        if file.cut:
            _refuse(seat.origin, f"{file.shown} would be cut short, since {file.cut.why}")
    for real, text in wanted.items():
        if real not in loaded and text.text.strip():
            why = next((f" ({file.why})" for file in found if file.real == real and file.why), "")
            _refuse(seat.origin, f"{text.path} would not load at the start{why}")


def _without_fallbacks(seat: Seat, wanted: Mapping[Path, PileText]) -> list[PileFile]:
    """Takes away the files that step in for an empty or absent one, and returns those that are left."""
    for _ in range(_MOST_FALLBACKS):
        found = prose_of(seat.launch(user=False), seat.origin.agent)
        loading = (file for file in found if file.loads is not Loads.NEVER and file.kind is not Kind.IMPORT)
        if not (strays := [file for file in loading if file.real not in wanted]):
            break
        for file in strays:
            seat.copy.place(str(file.path.relative_to(seat.copy.top)), None)
    return found


def _refuse(origin: Origin, reason: str) -> NoReturn:
    raise MeasurementError(
        f"{title_of(origin.agent)} would not get this pile as it is: {reason}. Correct that, or measure the "
        "pile on another kind of model.",
        slug="wrong-pile",
    )
