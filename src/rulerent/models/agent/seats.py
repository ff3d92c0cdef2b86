"""The scratch folder of an agent model, and the seats in it."""

import itertools
import os
import tempfile
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from rulerent.core.errors import InputError, MeasurementError
from rulerent.models.agent.origin import Origin
from rulerent.models.agent.seat import Seat
from rulerent.workspace.files import remove
from rulerent.workspace.inventory import Inventory, content_digest, frozen
from rulerent.workspace.temporary import temporary_folder
from rulerent.workspace.working_copy import WorkingCopy

_CLOSING_SECONDS = 10


class Seats:
    """A seat is used again: its path is in the agent's prompt, and a new one would miss the prompt cache."""

    def __init__(self, origin: Origin) -> None:
        self._origin = origin
        self._stack = ExitStack()
        self._folder = self._stack.enter_context(temporary_folder(_place_outside(origin)))
        self._idle: dict[bool, list[Seat]] = {False: [], True: []}
        self._numbers = itertools.count()
        self._inventory: Inventory | None = None
        self._change = threading.Condition()
        self._lent = 0
        self._is_closed = False

    @contextmanager
    def borrow(self, *, full: bool) -> Iterator[Seat]:
        with self._change:
            if self._is_closed:
                raise KeyboardInterrupt
            seat = self._idle[full].pop() if self._idle[full] else self._new(full)
            self._lent += 1
        try:
            remove(seat.private / "tmp")
            (seat.private / "tmp").mkdir(parents=True)
            yield seat
            self._idle[full].append(seat)
        finally:
            with self._change:
                self._lent -= 1
                self._change.notify_all()

    def close(self) -> None:
        with self._change, suppress(OSError):
            self._is_closed = True
            self._change.wait_for(lambda: not self._lent, _CLOSING_SECONDS)
            self._stack.close()

    def _new(self, full: bool) -> Seat:
        if full and self._inventory is None:
            self._inventory = self._frozen()
        base = self._folder / str(next(self._numbers))
        top = base / "work" / (self._origin.top.name or "project")
        copy = WorkingCopy((self._inventory or {}) if full else {}, self._origin.top, top)
        return Seat(self._origin, base / "private", copy, full)

    def _frozen(self) -> Inventory:
        """The key of each reply holds the project as it was before the plan, which may be long ago."""
        expected = self._origin.digest
        inventory = frozen(self._origin.inventory, self._folder / "files")
        if content_digest(inventory) != expected:
            message = (
                "The project was edited before a task could copy it, so none was run. Run the command again."
            )
            raise MeasurementError(message, slug="no-copy")
        return inventory


def _place_outside(origin: Origin) -> Path:
    """Never one in the project: it is not written to, and its own files would load from above the copy."""
    for name in (tempfile.gettempdir(), "/tmp", "/var/tmp"):
        if not Path(name).resolve().is_relative_to(origin.top) and os.access(name, os.W_OK):
            return Path(name)
    message = f"No temporary folder lies outside {origin.top}. Set TMPDIR to one that does."
    raise InputError(message, slug="no-copy")
