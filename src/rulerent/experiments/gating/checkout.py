"""A copy of a project as a fresh clone would have it, so that every machine looks at the same files."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from rulerent.agents.launch import Launch
from rulerent.agents.loading import disk
from rulerent.agents.loading.folders import repository
from rulerent.agents.loading.tree import DEPENDENCIES, tree_of
from rulerent.core.errors import MeasurementError, RulerentError
from rulerent.project.root import CONFIG_NAME

_PERSONAL = ("CLAUDE.local.md", "settings.local.json", "AGENTS.override.md")
_LARGEST = 16 << 20
"""Of a larger file only the size is kept: no agent loads one."""
_OF_A_GIT_HOOK = ("GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE", "GIT_COMMON_DIR")


@dataclass(frozen=True)
class Checkout:
    root: Path
    original: Path
    prefix: str
    """The project's folder within the repository, with a final slash; or nothing."""

    def lacks(self, name: str) -> bool:
        """Whether the project has this file on this machine only."""
        return disk.is_file(self.original / name) and not disk.is_file(self.root / name)

    def restored(self, message: str) -> str:
        """Without the path of the copy, which means nothing to the user."""
        return message.replace(str(self.root), str(self.original))


@contextmanager
def open_checkout(root: Path) -> Iterator[Checkout]:
    launch = Launch.at(root, root, user=False)
    top = repository(launch)
    names = list(_committable(top) if _is_repository(top) else _unignored(launch))
    with tempfile.TemporaryDirectory(prefix="rulerent-gate-") as folder:
        copy = Path(folder).resolve() / "project"
        (copy / ".git").mkdir(parents=True)
        # Links come last, so that nothing is written through one.
        for name in sorted(names, key=lambda name: ((top / name).is_symlink(), name)):
            _copy(top, name, copy)
        within = root.relative_to(top)
        checkout = Checkout(copy / within, root, "".join(f"{part}/" for part in within.parts))
        checkout.root.mkdir(parents=True, exist_ok=True)
        # Even an ignored rulerent.toml counts. An empty one ends the search for the project here.
        (checkout.root / CONFIG_NAME).unlink(missing_ok=True)
        has_config = disk.is_file(root / CONFIG_NAME)
        (checkout.root / CONFIG_NAME).write_bytes((root / CONFIG_NAME).read_bytes() if has_config else b"")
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


def _is_repository(folder: Path) -> bool:
    return disk.is_file(folder / ".git") or disk.is_file(folder / ".git/HEAD")


def _committable(top: Path) -> Iterator[str]:
    """A new file counts before `git add`, or a lock recorded then would fail once it is committed."""
    for name in _listed(top, "--cached"):
        if _is_repository(top / name) and not (top / name).is_symlink():
            yield from (f"{name}/{inner}" for inner in _committable(top / name))
        else:
            yield name
    yield from filter(_is_for_sharing, _listed(top, "--others", "--exclude-standard"))


def _listed(top: Path, *which: str) -> list[str]:
    command = ["git", "-c", "core.fsmonitor=false", "ls-files", "-z", *which]
    environment = {name: value for name, value in os.environ.items() if name not in _OF_A_GIT_HOOK}
    try:
        done = subprocess.run(command, cwd=top, env=environment, stdin=subprocess.DEVNULL, capture_output=True)
    except OSError as error:
        raise _no_listing(str(error.strerror)) from None
    if done.returncode:
        raise _no_listing(" ".join(os.fsdecode(done.stderr).split()))
    return [name for name in dict.fromkeys(os.fsdecode(done.stdout).split("\0")) if name]


def _no_listing(why: str) -> MeasurementError:
    message = f"git cannot list the project's files ({why}), so nothing was checked. Make `git status` work."
    return MeasurementError(message, slug="no-git")


def _unignored(launch: Launch) -> Iterator[str]:
    tree = tree_of(launch)
    names = (f"{folder}{name}" for folder, held in tree.names.items() for name in held)
    return (name for name in names if _is_for_sharing(name) and not tree.ignores.covers(name))


def _is_for_sharing(name: str) -> bool:
    parts = name.split("/")
    return parts[-1] not in _PERSONAL and DEPENDENCIES.isdisjoint(parts)


def _copy(top: Path, name: str, copy: Path) -> None:
    source, target = top / name, copy / name
    if disk.real(source.parent) != source.parent or not (source.is_symlink() or disk.is_file(source)):
        return
    target.parent.mkdir(parents=True, exist_ok=True)
    if source.is_symlink():
        if (real := disk.real(source)).is_relative_to(top):
            target.symlink_to(os.path.relpath(real, source.parent))
        return
    if (size := source.stat().st_size) > _LARGEST:
        target.touch()
        os.truncate(target, size)
    else:
        target.write_bytes(_with_plain_line_ends(source.read_bytes(), name))
    shutil.copymode(source, target)


def _with_plain_line_ends(content: bytes, name: str) -> bytes:
    """A script keeps its own, since there they decide whether it runs."""
    is_script = content.startswith(b"#!") or name.endswith((".sh", ".bash"))
    return content if is_script or b"\0" in content else content.replace(b"\r\n", b"\n")
