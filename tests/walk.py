"""From a first scan to a gate that fails, with the commands of docs/ci.md."""

import subprocess

from gates import git


def pruned_and_recorded(project, *include):
    """Returns the patch."""
    git(project.root, "init")
    assert project.run("scan").status in (0, 1)
    pruning = project.run("prune", *include)
    assert pruning.status == 0, pruning.stderr
    subprocess.run(
        ["git", "apply", "--allow-empty"], input=pruning.stdout.encode(), cwd=project.root, check=True
    )
    assert project.run("gate", "--json").slug == (2, "no-lock")
    assert project.run("gate", "--record").status == 0
    return pruning.stdout


def failures(project):
    run = project.run("gate")
    lines = [line for line in run.stdout.splitlines() if line.startswith("FAIL")]
    assert run.status == bool(lines), run.stderr
    return lines
