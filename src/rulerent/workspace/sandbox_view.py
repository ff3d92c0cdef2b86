"""What a sandbox shows of this machine, for reading: the system, the user's toolchains and the project.

The user's own environment decides this. Nothing in the project does, since a link there could lead anywhere.
"""

import os
import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from rulerent.disk.home import user_home
from rulerent.disk.inside import real
from rulerent.disk.reading import is_file
from rulerent.workspace.outside import entries
from rulerent.workspace.sources import text_of

_SYSTEM = ("/usr", "/etc", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store", "/gnu/store")
_BESIDE_BIN = ("lib", "lib64", "libexec")
"""Not the whole prefix: ~/.local/share and ~/.cargo hold keys."""
_MARKS_OF_AN_INSTALL = ("pyvenv.cfg", "conda-meta", "Cellar")
_HIDDEN_IN_PROJECT = (".git", ".rulerent")
_MOST_LINKS = 40


def view_options(project: Path, program_folders: Iterable[str], installs: Iterable[str]) -> list[str]:
    """For bubblewrap. `installs` are shown whole, and `program_folders` with what their programs need."""
    view = _View(project)
    view.places.update(real(one) for one in _SYSTEM if Path(one).exists())
    view.links.update(link for one in _SYSTEM for link in _links_on_way(Path(one)))
    for install in installs:
        view.show(Path(install))
    for folder in (*program_folders, f"{sys.base_prefix}/bin"):
        view.show_programs(Path(folder))
    return view.options()


class _View:
    def __init__(self, project: Path) -> None:
        self.places = {project}
        self.links: set[Path] = set()
        self._project, self._home = project, real(user_home())
        self._searched: set[Path] = set()

    def options(self) -> list[str]:
        options = []
        for place in sorted(self.places):
            if not self._is_covered(place):
                options += ["--ro-bind-try", str(place), str(place)]
        for link in sorted(self.links):
            if not self._is_covered(link):
                options += ["--symlink", str(link.readlink()), str(link)]
        for folder in (self._project / name for name in _HIDDEN_IN_PROJECT):
            if folder.is_dir() and not folder.is_symlink():
                options += ["--tmpfs", str(folder)]
        return options

    def show(self, path: Path) -> Path | None:
        """Gives its real place, unless it is not to be shown."""
        if not path.is_absolute() or not os.path.exists(path):  # noqa: PTH110 - Path.exists may raise
            return None
        place, links = real(path), list(_links_on_way(path))
        is_too_wide = len(place.parts) < 3 or self._home.is_relative_to(place)
        if is_too_wide or any(one.is_relative_to(self._project) for one in (place, *links)):
            return None
        self.places.add(place)
        self.links.update(links)
        return place

    def show_programs(self, path: Path) -> None:
        folder = self.show(path)
        if folder is None or folder in self._searched:
            return
        self._searched.add(folder)
        if folder.name == "bin":
            self._show_prefix(folder.parent)
        for entry in entries(str(folder)):
            if entry.is_symlink() and is_file(Path(entry)) and (program := self.show(Path(entry))):
                self._show_surroundings(program)

    def _show_prefix(self, prefix: Path) -> None:
        for name in _BESIDE_BIN:
            self.show(prefix / name)
        if any(os.path.lexists(prefix / mark) for mark in _MARKS_OF_AN_INSTALL):
            self.show(prefix)
        for base in re.findall(r"(?m)^home *= *(.*\S)", text_of(prefix / "pyvenv.cfg")):
            self.show_programs(Path(base))

    def _show_surroundings(self, program: Path) -> None:
        if packages := [one for one in program.parents if one.name == "node_modules"]:
            self.show(packages[-1])
        elif program.parent.name == "bin":
            self.show_programs(program.parent)

    def _is_covered(self, path: Path) -> bool:
        return not self.places.isdisjoint(path.parents)


def _links_on_way(path: Path) -> Iterator[Path]:
    """Each link that is followed to reach it, at its real place."""
    for _ in range(_MOST_LINKS):
        steps = (*reversed(path.parents), path)
        link = next((step for step in steps if os.path.islink(step)), None)  # noqa: PTH114
        if link is None:
            return
        # No link comes before this one, so each `..` in its path means what it says.
        yield Path(os.path.normpath(link))
        path = link.parent / link.readlink() / path.relative_to(link)
