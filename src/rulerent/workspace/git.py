"""Asks git about the user's repository. Its config may have come with it, so no program named there runs."""

import os
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

from rulerent.disk.reading import is_file

_OF_A_GIT_HOOK = ("GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE", "GIT_COMMON_DIR")
_SETTINGS = (
    "core.fsmonitor=",
    f"core.hooksPath={os.devnull}",
    # A clone can hold a bare repository, config and all, as plain files.
    "safe.bareRepository=explicit",
)
_NO_FETCHING = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}
"""A partial clone would fetch what it lacks, with a command of its config's choosing."""
_SUBMODULE = "160000 "
_SECONDS = 300


class GitError(Exception):
    """Its text is what git said."""


def git(folder: Path, *words: str, settings: Sequence[str] = ()) -> bytes:
    """For commands that do not read the work tree's files. Those that do run filters: see `edited_paths`."""
    # A relative entry of PATH would find a `git` among the project's files.
    program = shutil.which("git", path=os.pathsep.join(filter(os.path.isabs, os.get_exec_path())))
    if program is None:
        raise GitError("git is not installed")
    options = [word for setting in (*_SETTINGS, *settings) for word in ("-c", setting)]
    environment = {name: value for name, value in os.environ.items() if name not in _OF_A_GIT_HOOK}
    try:
        done = subprocess.run(
            [program, "--literal-pathspecs", "--no-optional-locks", *options, *words],
            cwd=folder,
            env=environment | _NO_FETCHING,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_SECONDS,
        )
    except OSError as error:
        raise GitError(error.strerror) from None
    except subprocess.TimeoutExpired:
        raise GitError(f"git gave no answer in {_SECONDS} seconds") from None
    if done.returncode:
        raise GitError(" ".join(os.fsdecode(done.stderr).split()))
    return done.stdout


def git_paths(folder: Path, command: str, *words: str, settings: Sequence[str] = ()) -> list[str]:
    listed = os.fsdecode(git(folder, command, "-z", *words, settings=settings)).split("\0")
    return [name for name in dict.fromkeys(listed) if name]


def is_repository(folder: Path) -> bool:
    """Whether it is the top of a clone, a worktree or a submodule that is checked out."""
    return any(is_file(folder / name) for name in (".git", ".git/HEAD"))


def tracked(top: Path) -> tuple[list[str], list[str]]:
    """The files of the index, and apart from them the submodules that are checked out."""
    files: list[str] = []
    submodules: list[str] = []
    for entry in git_paths(top, "ls-files", "--stage"):
        name = entry.partition("\t")[2]
        # git does not check an index that it reads, and an archive can bring any.
        if {"", ".", ".."}.isdisjoint(name.split("/")):
            is_open = entry.startswith(_SUBMODULE) and is_repository(top / name)
            (submodules if is_open and not (top / name).is_symlink() else files).append(name)
    return files, submodules


def untracked(top: Path, below: str = ".") -> list[str]:
    """Less those that git ignores."""
    return git_paths(top, "ls-files", "--others", "--exclude-standard", "--", below)


def edited_paths(top: Path, commit: str) -> dict[str, str]:
    """What differs between the commit and the work tree, each with git's letter for how: `A` for added.

    No filter runs, so a touched file that needs one, as for LFS, counts as edited.
    """
    # git would look into a submodule under that one's own config.
    options = "--name-status --no-renames --no-ext-diff --no-textconv --ignore-submodules=dirty -z"
    listed = git(top, "diff", *options.split(), commit, "--", settings=_without_filters(top))
    fields = os.fsdecode(listed).split("\0")[:-1]
    edited = dict(zip(fields[1::2], fields[::2], strict=True))
    for name in tracked(top)[1]:
        if name not in edited and (untracked(top / name) or edited_paths(top / name, "HEAD")):
            edited[name] = "M"
    return edited


def _without_filters(top: Path) -> list[str]:
    keys = (key for key in git_paths(top, "config", "--list", "--name-only") if key.startswith("filter."))
    filters = sorted({key.rpartition(".")[0] for key in keys} - {"filter"})
    if odd := [name for name in filters if "=" in name]:
        raise GitError(f"its config has {odd[0]}, which cannot be switched off")
    return [
        f"{name}.{key}" for name in filters for key in ("clean=", "smudge=", "process=", "required=false")
    ]
