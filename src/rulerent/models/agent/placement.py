"""Puts one variant of the pile into a seat, and checks that the agent will load it and nothing else."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import NoReturn

from rulerent.agents.loading import lookup, title_of
from rulerent.core.errors import MeasurementError
from rulerent.core.pile import Kind, Loads, PileFile
from rulerent.core.request import PileText, Variant
from rulerent.disk import inside
from rulerent.models.agent.layout import Layout, Spot
from rulerent.models.agent.origin import Origin, prose_of
from rulerent.models.agent.seat import Seat
from rulerent.workspace.relocation import relocated_bytes

_MOST_FALLBACKS = 8
_OF_GIT = re.compile(r"/\.git(?:/|$)", re.IGNORECASE)
_SETTINGS = re.compile(r"/\.claude/settings[^/]*$|/\.codex/(?!.*\.md$)", re.IGNORECASE)


def place_pile(seat: Seat, pile: Variant, settings: Mapping[Path, bytes]) -> None:
    """`settings` are the agent's own files, by their paths in the original."""
    origin = seat.origin
    seat.copy.restore()
    seat.cwd.mkdir(parents=True, exist_ok=True)
    # The loaders look for it, to tell where the repository ends.
    (seat.copy.top / ".git").mkdir()
    for path, content in settings.items():
        if seat.is_full and not inside.belongs_to(origin.top, path):
            _refuse(
                origin, f"{origin.launch.shown(path)} is a link that leaves the project, for a task to read"
            )
        _place(seat, path, relocated_bytes(content, origin.root, seat.root) if seat.is_full else content)
    layout = Layout(origin, pile)
    for spot in layout.spots:
        if _is_forged_setting(origin, spot):
            _refuse(origin, f"{spot.file.path} would set the agent up, and it is not the project's own")
        _place(seat, spot.real, seat.inward(layout.content(spot)).encode(errors="replace"))
        _place(seat, spot.path, seat.mirror(spot.real))
        if spot.moved_from and spot.moved_from.is_relative_to(origin.root):
            _place(seat, spot.moved_from, seat.mirror(spot.real))
    _check(seat, {inside.real(seat.mirror(spot.path)): spot.file for spot in layout.spots})


def _is_forged_setting(origin: Origin, spot: Spot) -> bool:
    """A study brings its own pile. A file in it could send the login to a host, or have git run a program."""
    for path in (path for path in (spot.path, spot.real) if path.is_relative_to(origin.top)):
        name = f"/{path.relative_to(origin.top).as_posix()}"
        if _OF_GIT.search(name):
            return True
        if _SETTINGS.search(name):
            return (
                lookup.read_text(path).lstrip("\ufeff").split() != spot.file.source.lstrip("\ufeff").split()
            )
    return False


def _place(seat: Seat, original: Path, content: bytes | Path | None) -> None:
    if not original.is_relative_to(seat.origin.top):
        _refuse(seat.origin, f"{original} lies outside the repository, and nothing imports it")
    seat.copy.place(str(original.relative_to(seat.origin.top)), content)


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
