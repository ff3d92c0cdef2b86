"""The model against what Codex did in live sessions."""

import json
from pathlib import Path

import pytest

from rulerent.agents.codex.rules import Rules, read_rules
from rulerent.agents.launch import Launch

ROWS = Path(__file__).with_name("observed_codex.jsonl").read_text().splitlines()


@pytest.mark.parametrize("line", ROWS, ids=lambda line: json.loads(line)["id"])
def test_the_decision_is_the_observed_one(line, project, private_home, tmp_path):
    for name, path in (("project", project.root), ("home", private_home), ("root", tmp_path)):
        line = line.replace(f"{{{name}}}", str(path))
    row = json.loads(line)
    for name, content in {**row["files"], private_home / ".codex/config.toml": row["config"]}.items():
        project.write(name, content)
    launch = Launch.at(project.root, project.root)
    files = [] if "--ignore-rules" in row["cli_args"] else read_rules(launch)
    ruling = Rules(launch, files).decide("Bash", {"command": row["input"]["cmd"]})
    decision = "sandboxed" if ruling.sandboxed else ruling.decision
    assert ("startup_error" if ruling.startup_error else decision) == row["decision"]
