"""Applies what `prune` prints, with the real git."""

import subprocess


def applied(project, pruning):
    subprocess.run(["git", "apply"], input=pruning.diff, cwd=project.root, check=True, capture_output=True)
    return project


def ids(removals):
    return [removal.id for removal in removals]


def reasons(spared):
    return {one.removal.id: one.why for one in spared}
