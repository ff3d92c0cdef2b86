"""Makes a folder that already has its files into a linked worktree."""

import shutil
import subprocess
from pathlib import Path

from real.agents.stage import SYSTEM_PATH


def make_worktree(folder: Path, *, of: Path) -> None:
    def git(cwd: Path, *words: str) -> None:
        env = {"HOME": str(of / ".git"), "PATH": SYSTEM_PATH}
        subprocess.run(["git", *words], cwd=cwd, env=env, check=True, capture_output=True)

    shutil.rmtree(folder / ".git", ignore_errors=True)
    of.mkdir(parents=True, exist_ok=True)
    git(of, "init")
    git(of, "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "--allow-empty", "-mx")
    git(of, "worktree", "add", "linked")
    (of / "linked/.git").rename(folder / ".git")
    (of / "linked").rmdir()
    git(folder, "worktree", "repair")
