"""Where each file of a variant goes in a copy, and what it holds there. Paths are the original's."""

import hashlib
import os
from dataclasses import dataclass, replace
from pathlib import Path

from rulerent.agents.loading import files
from rulerent.agents.loading.imports import imports_of
from rulerent.core.pile import Import, Kind
from rulerent.core.request import PileText, Variant
from rulerent.disk import inside
from rulerent.models.agent.origin import Origin


@dataclass(frozen=True)
class Spot:
    file: PileText
    path: Path
    real: Path
    """Where the text goes. If that is not `path`, a link there leads to it."""
    imports: tuple[Import, ...]
    moved_from: Path | None = None


class Layout:
    def __init__(self, origin: Origin, pile: Variant) -> None:
        self._origin = origin
        given = {Path(os.path.normpath(origin.root / file.path)): file for file in pile}
        self._spots: dict[Path, Spot] = {}
        imported: set[Path] = set()
        for path, file in given.items():
            imports = self._imports(file, path)
            real = inside.real(path)
            if path in imported and not real.is_relative_to(origin.cwd):
                # Claude Code takes an import from elsewhere only with an approval, which a copy never has.
                folder = hashlib.sha256(os.fsencode(path)).hexdigest()[:8]
                moved = origin.cwd / ".imported" / folder / path.name
                self._spots[path] = Spot(file, moved, moved, imports, real)
            else:
                # A link stays one, so that a task finds the same text under both names.
                bounds = origin.cwd if "/.claude/rules/" in str(path) else origin.top
                is_link = real.is_relative_to(bounds) and real not in given
                self._spots[path] = Spot(file, path, real if is_link else path, imports)
            imported.update(found.target for found in imports)
        self.spots = tuple(self._spots.values())

    def content(self, spot: Spot) -> str:
        file = spot.file
        if self._origin.agent == "codex":
            # What lay beyond its budget of bytes would move into it when a rule is taken out.
            is_whole = file.source.lstrip("\ufeff").split() == file.text.split()
            return file.source if is_whole else file.text
        lines = file.source.split("\n")
        for found in spot.imports:
            if written := self._rewritten(found, spot.real.parent):
                old, new = (name.replace(" ", "\\ ") for name in (found.written, written))
                lines[found.line - 1] = lines[found.line - 1].replace(f"@{old}", f"@./{new}")
        return "\n".join(lines)

    def _imports(self, file: PileText, path: Path) -> tuple[Import, ...]:
        if self._origin.agent == "codex":
            return ()
        launch = self._origin.alone
        return imports_of(launch, replace(files.unread(launch, path, Kind.INSTRUCTIONS), source=file.source))

    def _rewritten(self, found: Import, folder: Path) -> str | None:
        """A full path would name the original, and a moved file is not where it was."""
        target = self._spots[found.target].path if found.target in self._spots else found.target
        is_full = found.written.startswith(("/", "~/"))
        is_right = not is_full and Path(os.path.normpath(folder / found.written)) == target
        if is_right or not target.is_relative_to(self._origin.top):
            return None
        return os.path.relpath(target, folder) if is_full or found.target in self._spots else None
