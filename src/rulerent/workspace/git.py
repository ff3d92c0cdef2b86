"""Asks git about the user's own repository. Nothing here writes to it."""

import os
import subprocess
from pathlib import Path

_OF_A_GIT_HOOK = ("GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE", "GIT_COMMON_DIR")


class GitError(Exception):
    """Its text is what git said."""


def git(folder: Path, *words: str, stdin: bytes = b"") -> bytes:
    command = ["git", "--literal-pathspecs", "--no-optional-locks", "-c", "core.fsmonitor=false", *words]
    environment = {name: value for name, value in os.environ.items() if name not in _OF_A_GIT_HOOK}
    try:
        done = subprocess.run(command, cwd=folder, env=environment, input=stdin, capture_output=True)
    except OSError as error:
        raise GitError(error.strerror) from None
    if done.returncode:
        raise GitError(" ".join(os.fsdecode(done.stderr).split()))
    return done.stdout


def git_paths(folder: Path, command: str, *words: str) -> list[str]:
    listed = os.fsdecode(git(folder, command, "-z", *words)).split("\0")
    return [name for name in dict.fromkeys(listed) if name]
