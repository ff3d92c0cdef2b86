"""Short ways to set up a project for the gate, and to read its answer."""

import json
import subprocess

from rulerent.experiments.gating.run import gate

SETTINGS = ".claude/settings.json"
DENY = ["Bash(rm *)", "Bash(curl *)"]


def permit(project, file=SETTINGS, **lists):
    project.write(file, json.dumps({"permissions": lists}, indent=2))
    return project


def measured(project, **keys):
    """`rm` is load-bearing, `curl` unmeasured, and nothing stops `dd`."""
    permit(project, deny=DENY).cases(deny=["rm x", "dd y"], ok=["ls"])
    return project.policy("perms", kind="permissions", files=[SETTINGS], **keys)


def keep(project, *names):
    path = project.root / "rulerent.toml"
    path.write_text(f"keep = {json.dumps(names)}\n{path.read_text() if path.exists() else ''}")


def edit(project, file, old, new):
    path = project.root / file
    assert old.encode() in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(old.encode(), new.encode()))


def record(project, **options):
    result = gate(project.root, record=True, **options)
    assert result.passed, result.breaches
    return lock_of(project)


def lock_of(project):
    return (project.root / "rulerent.lock").read_text()


def breaches(project, **options):
    return [(breach.code, breach.subject) for breach in gate(project.root, **options).breaches]


def git(folder, *arguments):
    identity = ("-c", "user.name=t", "-c", "user.email=t@example.com")
    subprocess.run(["git", *identity, *arguments], cwd=folder, check=True, capture_output=True)
