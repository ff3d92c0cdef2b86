"""What a Mac has otherwise than Linux, made here."""

import json
import resource
import subprocess

from rulerent.workspace.scratch import open_workspace


def test_warm_processes_fit_under_a_low_limit_on_open_files(project):
    project.write("guard.py", 'import sys\nDENY = ["sudo"]\nsys.exit(2 * any(map(input().count, DENY)))\n')
    for number in range(8):
        project.policy(f"g{number}", files=["guard.py"], run="python3 -S guard.py", timeout=60)
    project.cases(flag=["sudo"])

    def lower():
        resource.setrlimit(resource.RLIMIT_NOFILE, (36, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))

    done = subprocess.run(
        project.command("ablate", "--json", "--jobs=1"), capture_output=True, preexec_fn=lower
    )
    assert (done.returncode, json.loads(done.stdout).get("why_not_warm")) == (0, {})


def test_packages_of_pip_user_are_where_python_says(project, private_home, tmp_path, monkeypatch):
    for folder in ("Library/Python/3.9", ".local"):
        (private_home / folder).mkdir(parents=True)
    (tmp_path / "python3").write_text('#!/bin/sh\necho "${PYTHONUSERBASE:-$HOME/Library/Python/3.9}"\n')
    (tmp_path / "python3").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    with open_workspace(project.root, []) as workspace:
        workspace.prepare()
        assert workspace.environment["PYTHONUSERBASE"] == f"{private_home}/Library/Python/3.9"
