"""What a quick command must not import."""

import subprocess
import sys

import pytest


@pytest.mark.parametrize(
    ("arguments", "heavy"),
    [
        (["--help"], {"rich", "msgspec", "rulerent.agents"}),
        (["explain", "ls", "--json"], {"rich.console", "rulerent.reports.documents", "rulerent.policies"}),
    ],
)
def test_a_quick_command_loads_nothing_heavy(project, arguments, heavy):
    project.write(".claude/settings.json", '{"permissions": {"deny": ["Bash(rm *)"]}}')
    command = [sys.executable, "-X", "importtime", "-m", "rulerent", *arguments]
    done = subprocess.run(command, cwd=project.root, capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "rulerent.cli.main" in loaded
    assert not loaded & heavy
