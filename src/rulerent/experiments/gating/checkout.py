"""A copy of a project as a fresh clone would have it, so that every machine looks at the same files."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from rulerent.agents.launch import Launch
from rulerent.agents.loading import lookup
from rulerent.agents.loading.folders import prefix_of, repository
from rulerent.agents.loading.ignores import Ignores
from rulerent.agents.loading.tree import DEPENDENCIES
from rulerent.core.errors import InputError, MeasurementError, RulerentError
from rulerent.core.limits import CONFIG_SIZE, FOLDER_DEPTH
from rulerent.disk.inside import belongs_to, place_in
from rulerent.disk.reading import is_file, is_folder, read_input
from rulerent.experiments.gating.shared_files import SharedFiles
from rulerent.project.root import CONFIG_NAME
from rulerent.workspace.git import GitError, is_repository, tracked, untracked
from rulerent.workspace.stand_ins import in_full
from rulerent.workspace.temporary import temporary_folder

T = TypeVar("T")

_PERSONAL = ("CLAUDE.local.md", "settings.local.json", "AGENTS.override.md")


@dataclass(frozen=True)
class Checkout:
    root: Path
    original: Path
    prefix: str
    """The project's folder within the repository, with a final slash; or nothing."""
    files: SharedFiles

    def look(self, work: Callable[[], T]) -> T:
        """All reading of the copy goes through here. In a large project, `work` may be repeated."""
        return in_full(self.files, work)

    def lacks(self, name: str) -> bool:
        """Whether the project has this file on this machine only."""
        return is_file(self.original / name) and not is_file(self.root / name)

    def require_own(self, paths: Iterable[str], home: Path, policy: str) -> None:
        """The lock and the annotations quote rules and cases, so these must be the repository's own.

        `home` is the project or its copy, from which `paths` start.
        """
        top = self.files.top if home == self.original else self.files.folder
        for path in paths:
            if not belongs_to(home, path) and place_in(top, home / path) not in self.files.names:
                message = (
                    f"Policy {policy!r} uses {path}, which leads outside the repository. The gate would "
                    "quote it, and no other machine has it. Put the file in the project."
                )
                raise InputError(message, slug="outside-project", file=CONFIG_NAME)

    def restored(self, message: str) -> str:
        """Without the path of the copy, which means nothing to the user."""
        return message.replace(str(self.root), str(self.original))


@contextmanager
def open_checkout(root: Path) -> Iterator[Checkout]:
    top, names = _files(root)
    for name in names:
        _check_depth(name)
    with temporary_folder() as folder:
        copy = folder / "project"
        (copy / ".git").mkdir(parents=True)
        prefix = prefix_of(root, top)
        checkout = Checkout(copy / prefix, root, prefix, SharedFiles(top, names, copy, prefix))
        checkout.root.mkdir(parents=True, exist_ok=True)
        # Even an ignored rulerent.toml counts. An empty one ends the search for the project here.
        (checkout.root / CONFIG_NAME).unlink(missing_ok=True)
        config = root / CONFIG_NAME
        content = read_input(config, CONFIG_SIZE, CONFIG_NAME) if is_file(config) else b""
        (checkout.root / CONFIG_NAME).write_bytes(content)
        try:
            yield checkout
        except RulerentError as error:
            hint = " The gate sees only what git would commit." if _is_about_absence(error) else ""
            error.args = (checkout.restored(str(error)) + hint,)
            raise


def relative(file: str, root: Path) -> str:
    """A file above the project is shown by its whole path, which in a copy differs from run to run."""
    return Path(os.path.relpath(root / file, root)).as_posix()


def _is_about_absence(error: RulerentError) -> bool:
    return error.slug.startswith("missing-") or error.slug in ("no-file", "no-agent-config")


def _files(root: Path) -> tuple[Path, list[str]]:
    """The top of the repository, and the paths from there. A project that git ignores whole stands alone."""
    top = repository(Launch.at(root, root, user=False))
    if is_repository(top):
        prefix = prefix_of(root, top)
        names = _committable(top, prefix)
        if not prefix or any(name.startswith(prefix) for name in names):
            return top, names
    return root, list(_unignored(root))


def _committable(top: Path, prefix: str = "") -> list[str]:
    """A new file counts before `git add`, or a lock recorded then would fail once it is committed."""
    try:
        (files, submodules), new = tracked(top), untracked(top, prefix or ".")
    except GitError as why:
        message = f"git cannot list the project's files ({why}), so nothing was checked."
        raise MeasurementError(f"{message} Make `git status` work.", slug="no-git") from None
    files += (f"{name}/{inner}" for name in submodules for inner in _committable(top / name))
    return [*files, *filter(_is_for_sharing, new)]


def _unignored(root: Path) -> Iterator[str]:
    ignores, pending = Ignores(root), [""]
    while pending:
        folder = pending.pop()
        if is_file(root / folder / ".gitignore"):
            ignores.add(folder)
        for path in lookup.children(root / folder):
            is_entered = is_folder(path) and not path.is_symlink()
            name = f"{folder}{path.name}{'/' if is_entered else ''}"
            if not _is_for_sharing(name) or ignores.covers(name):
                continue
            if is_entered:
                _check_depth(name)
                pending.append(name)
            else:
                yield name


def _check_depth(name: str) -> None:
    if (depth := name.count("/")) > FOLDER_DEPTH.most:
        raise FOLDER_DEPTH.error(depth, f"{name[:60]}…")


def _is_for_sharing(name: str) -> bool:
    parts = name.split("/")
    return parts[-1] not in _PERSONAL and DEPENDENCIES.isdisjoint(parts)
