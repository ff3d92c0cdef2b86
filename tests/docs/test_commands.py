"""Each page's commands are run in order, in a real shell, by a user who says yes when asked."""

import os
import pty
import re
import shlex
import shutil
import subprocess
import sys

import pytest
from format_samples import SAMPLES, model, unpack
from gates import git
from manual import PAGES, ROOT, steps
from replay.logs import observed

from rulerent.cli.arguments import parse_arguments
from rulerent.project.example import copy_example

ELSEWHERE = {
    r"pip |pipx |uv ": "tests/real/install",
    r"dask |.*tcp://": "tests/real/cluster",
    r"rulerent demo --prose": "tests/real/local",
    r".*--sandbox|.*RULERENT_SANDBOX": "tests/real/sandbox",
}
"""What needs a registry, other machines, a model's weights or bubblewrap, and where its like is run."""
FAILING = ("rulerent merge s1.json s2.json s3.json --gate",)
"""The sample has a broken rule."""


def sample(root, home):
    unpack(SAMPLES[-1], root)
    for log, folder in (("claude-code", ".claude/projects/project"), ("codex", ".codex/sessions")):
        observed(log, home / folder, root)
    git(root, "init")
    git(root, "add", ".")
    git(root, "commit", "-m", "Start")
    git(root, "update-ref", "refs/remotes/origin/main", "HEAD")


def new_project(root, home):
    sample(root, home)
    for name in ("rulerent.toml", "rulerent.lock"):
        (root / name).unlink()
    shutil.rmtree(root / ".rulerent")


def checkout(root, home):
    shutil.copytree(ROOT / "examples", root / "examples")


def unscored_study(root, home):
    project = unpack(SAMPLES[-1], root)
    checkout(root, home)
    assert project.run("study", "new", "adherence", "--template", "compare").status == 0
    assert project.run("study", "register", "adherence").status == 0


STAGES = {
    "README.md": new_project,
    "docs/guardrails.md": lambda root, home: root.mkdir(),
    "docs/reference/suggest.md": lambda root, home: copy_example(root),
    "docs/reference/study-results.md": unscored_study,
    "examples/README.md": checkout,
}


def run(argv, folder):
    user, terminal = pty.openpty()
    try:
        os.write(user, b"y\n")
        environment = os.environ | {"GITHUB_STEP_SUMMARY": "summary.md"}
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        return subprocess.run(argv, cwd=folder, env=environment, stdin=terminal, text=True, **pipes)
    finally:
        os.close(user)
        os.close(terminal)


def absent(shown, printed):
    """The lines that are not printed in this order. A line may end in `…`."""
    rest = iter(" ".join(line.split()) for line in printed.splitlines())
    for line in shown:
        pattern = ".*".join(map(re.escape, " ".join(line.split()).split("…")))
        if not any(re.fullmatch(pattern, other) for other in rest):
            return [line]
    return []


@pytest.mark.parametrize("page", [page for page in PAGES if any(steps(page))])
def test_the_commands_of_a_page_work_and_print_what_it_shows(page, tmp_path, private_home):
    folder = tmp_path / "project"
    (private_home / ".gitconfig").write_text("[user]\nname = Developer\nemail = developer@example.invalid\n")
    STAGES.get(page, sample)(folder, private_home)
    with model():
        for language, code, shown in steps(page):
            words = shlex.split(code, comments=True) if language == "bash" else [""]
            if places := [place for pattern, place in ELSEWHERE.items() if re.match(pattern, code, re.S)]:
                assert (ROOT / places[0]).is_dir()
                assert words[0] != "rulerent" or parse_arguments(words[1:])
            elif words[0] == "make":
                assert run(["make", "--dry-run", words[1]], ROOT).returncode == 0, code
            elif words[0] == "cd":
                folder /= words[1]
            else:
                done = run([sys.executable if language == "python" else "bash", "-c", code], folder)
                assert done.returncode == code.startswith(FAILING), f"{code}\n{done.stdout}"
                assert absent(shown, done.stdout) == [], f"{code}\n{done.stdout}"
