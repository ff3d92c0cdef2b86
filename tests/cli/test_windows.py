"""On a simulated Windows with a cp1252 console, looking works and measuring refuses."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from rulerent import MeasurementError
from rulerent.cli.arguments import parse_arguments
from rulerent.cli.systems import LOOKING
from rulerent.project.example import copy_example

COMMANDS = [
    (["scan"], "Codex"),
    (["weigh", "--by", "rule"], "\\u2192"),
    (["explain", "--agent", "codex", "--trusted", "git push"], "deny"),
    (["rules"], "any-sudo"),
    (["init", "--print"], "[[policy]]"),
    (["report"], "any-sudo"),
]


def on_windows(folder, *words):
    """A file that is opened without an encoding would be read as cp1252 there, so that is an error."""
    done = subprocess.run(
        [sys.executable, "-P", "-X", "warn_default_encoding", Path(__file__).with_name("windows.py"), *words],
        cwd=folder,
        env=os.environ | {"PYTHONIOENCODING": "cp1252"},
        capture_output=True,
    )
    return done.returncode, (done.stdout + done.stderr).decode(errors="replace")


@pytest.fixture
def example(project):
    copy_example(project.root)
    (project.root / "AGENTS.md").write_bytes("- npm \u2192 pnpm, bitte sch\u00f6n.\r\n".encode())
    project.write(".codex/rules/a.rules", 'prefix_rule(pattern=["git", "push"], decision="forbidden")\n')
    return project.root


@pytest.mark.parametrize(("words", "shown"), COMMANDS, ids=LOOKING)
def test_looking_works(example, words, shown):
    status, said = on_windows(example, *words)
    assert (status, shown in said) == (0, True), said


def test_init_writes_its_file_and_a_sweep_names_wsl(example):
    (example / "rulerent.toml").unlink()
    assert on_windows(example, "init")[0] == 0
    assert "[[policy]]" in (example / "rulerent.toml").read_text()
    status, said = on_windows(example, "ablate", "--json")
    error = json.JSONDecoder().raw_decode(said)[0]["error"]
    assert (status, error["slug"], "WSL" in error["message"]) == (3, "unsupported-system", True)
    assert not (example / ".rulerent").exists()


@pytest.mark.parametrize("words", ["demo", "gate", "prune", "cases suggest", "weigh --calibrate"])
def test_the_other_commands_refuse_before_they_load_anything(monkeypatch, words):
    monkeypatch.setattr(sys, "platform", "win32")
    with pytest.raises(MeasurementError, match="WSL"):
        parse_arguments(words.split())
