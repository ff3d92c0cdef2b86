"""Gives a working copy a git repository whose one commit holds the copy as it stands, and no remote."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from rulerent.core.errors import MeasurementError
from rulerent.workspace.process import Runner

_SECONDS = 600
_CONFIG = """\
[user]
	name = Developer
	email = developer@example.invalid
[commit]
	gpgsign = false
[core]
	compression = 0
[gc]
	auto = 0
[maintenance]
	auto = false
"""
_STEPS = ("symbolic-ref HEAD refs/heads/main", "add --all", "commit --quiet --allow-empty --message Start")


def commit_all(top: Path, ignored: Iterable[str], runner: Runner) -> None:
    _git("init --quiet", top, runner)
    with (top / ".git/config").open("a") as config:
        config.write(_CONFIG)
    patterns = ["/" + re.sub(r"[\\*?\[\n]", "?", name) + "/\n" for name in ignored]
    (top / ".git/info").mkdir(exist_ok=True)
    (top / ".git/info/exclude").write_bytes(os.fsencode("".join(patterns)))
    for step in _STEPS:
        _git(step, top, runner)


def _git(words: str, top: Path, runner: Runner) -> None:
    # Without HOME, none of the user's hooks, filters or templates runs.
    environment = {"PATH": os.environ.get("PATH", os.defpath), "GIT_CONFIG_NOSYSTEM": "1"}
    # An agent's prompt names the commit, so one of today's date would miss the prompt cache.
    environment |= dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), "1600000000 +0000")
    try:
        done = runner.run(["git", *words.split()], b"", top, environment, _SECONDS)
    except FileNotFoundError:
        raise MeasurementError(
            "An agent's copy of the project needs git. Install it.", slug="no-git"
        ) from None
    if done.status:
        why = done.cut or " ".join(done.stderr.split())[-300:]
        raise MeasurementError(f"`git {words}` failed in the scratch copy: {why}", slug="no-git")
