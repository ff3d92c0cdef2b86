"""The GitHub Action, read by actionlint and run by a real shell."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from gates import DENY, permit, record
from projects import Project

REPOSITORY = Path(__file__).parents[3]
STEPS = yaml.safe_load((REPOSITORY / "action.yml").read_text())["runs"]["steps"]


def test_no_expression_is_pasted_into_a_script():
    scripts = [step["run"] for step in STEPS if "run" in step]
    assert len(scripts) == 2
    assert not any("${{" in script for script in scripts)


def test_actionlint_accepts_the_workflow_and_the_action(tmp_path):
    """It checks only a local action's inputs, so the steps are given to it as a job of their own too."""
    path = os.pathsep.join([f"{os.environ.get('RULERENT_REAL_PREFIX')}/actionlint/bin", os.environ["PATH"]])
    if not (actionlint := shutil.which("actionlint", path=path)):
        pytest.skip("actionlint is not on PATH. conda-forge and Homebrew have it.")
    project = Project(tmp_path / "repository")
    subprocess.run(["git", "init", "-q"], cwd=project.root, check=True)
    example = (REPOSITORY / "docs/examples/gate.yml").read_text()
    project.write("action.yml", (REPOSITORY / "action.yml").read_text())
    project.write(".github/workflows/example.yml", example)
    project.write(".github/workflows/local.yml", example.replace("OWNER/rulerent@main", "./"))
    project.write(".github/workflows/shards.yml", (REPOSITORY / "docs/examples/shards.yml").read_text())
    inputs = {name: {"type": "string"} for name in ("directory", "python-version", "gate")}
    job = {"runs-on": "ubuntu-latest", "steps": STEPS}
    steps = {"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"steps": job}}
    project.write(".github/workflows/steps.yml", yaml.safe_dump(steps))
    done = subprocess.run(
        [actionlint], cwd=project.root, env=os.environ | {"PATH": path}, capture_output=True, text=True
    )
    assert (done.returncode, done.stdout) == (0, "")


def test_the_gate_step_fails_with_an_annotation_and_a_summary(tmp_path):
    name = '-a "b" $(c); d'
    project = Project(tmp_path / name)
    record(permit(project, deny=DENY))
    (tmp_path / "rulerent/bin").mkdir(parents=True)
    (tmp_path / "rulerent/bin/rulerent").symlink_to(Path(sys.executable).with_name("rulerent"))
    given = {
        "RUNNER_TEMP": str(tmp_path),
        "DIRECTORY": name,
        "GITHUB_STEP_SUMMARY": str(tmp_path / "summary"),
    }

    def step():
        command = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", STEPS[-1]["run"]]
        return subprocess.run(command, cwd=tmp_path, env=os.environ | given, capture_output=True, text=True)

    assert step().returncode == 0
    permit(project, deny=[*DENY, "Bash(scp *)"])
    done = step()
    assert done.returncode == 1
    assert "\n::error file=.claude/settings.json,line=6,title=rulerent new-rule%3A bash-scp::" in done.stdout
    assert "Bash(scp *)" in (tmp_path / "summary").read_text()
