"""Notices that a file was edited while it was measured. The result speaks of it as it was."""

import os
import time
from collections.abc import Iterable, Sequence
from pathlib import Path

from rulerent.core.counting import few
from rulerent.core.errors import MeasurementError
from rulerent.project.project import Project
from rulerent.project.root import CONFIG_NAME
from rulerent.project.rules import PolicyRules

_SHOWN = 3


class EditWatch:
    """Made before anything is read. It goes by the time of change, so an edit that was undone shows too."""

    def __init__(self) -> None:
        self._start = time.time_ns()

    def edited(self, root: Path, names: Iterable[str]) -> tuple[str, ...]:
        return tuple(name for name in sorted(set(names)) if self._has_changed(root / name))

    def edited_of(self, project: Project, policies: Iterable[PolicyRules]) -> tuple[str, ...]:
        return self.edited(project.root, files_of(project, policies))

    def refuse(self, root: Path, names: Iterable[str]) -> None:
        """For a command that reads its files more than once, and could mix two states of them."""
        if edited := self.edited(root, (name for name in names if os.path.lexists(root / name))):
            message = f"{edit_note(edited)}, so there is no result. Run the command again."
            raise MeasurementError(message, slug="edited-meanwhile")

    def _has_changed(self, path: Path) -> bool:
        try:
            changes = path.lstat().st_ctime_ns, path.stat().st_ctime_ns
        except OSError:
            return True
        # A disk with a clock of its own may put every file in the future.
        return any(self._start <= change <= time.time_ns() for change in changes)


def files_of(project: Project, policies: Iterable[PolicyRules]) -> set[str]:
    names = {CONFIG_NAME}
    for policy in policies:
        names |= {file.path for file in (*policy.files, *policy.programs)}
        names |= project.corpus_files(policy.config) | set(filter(None, [policy.config.settings]))
    return names


def edit_note(edited: Sequence[str]) -> str:
    return f"{few(edited, _SHOWN)} changed during the run"


def edit_warnings(edited: Sequence[str]) -> list[str]:
    return [f"{edit_note(edited)}. This result is for what was there before: run again."] if edited else []
