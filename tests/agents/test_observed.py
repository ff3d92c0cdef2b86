"""Recorded runs of the real agents, replayed. A row's `decision` is what its hooks contributed."""

import json
import subprocess
from pathlib import Path

import pytest

from rulerent.agents.protocol import is_called, read_reply, strongest
from rulerent.agents.settings import read_hooks
from rulerent.core.outcome import Decision

ROWS = [
    json.loads(line) for line in Path(__file__).with_name("observed_hooks.jsonl").read_text().splitlines()
]


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row["id"])
def test_hooks_run_and_decide_as_they_did_under_the_real_agent(row, tmp_path):
    agent, settings = row["agent"], tmp_path / "hooks.json"
    settings.write_text(json.dumps({"hooks": row["hooks"]}))
    payload = {"hook_event_name": "PreToolUse", "tool_name": row["tool"]}

    hooks = read_hooks(settings, agent, "hooks.json")
    called = [
        hook for hook in hooks if is_called(payload, agent=agent, event=hook.event, matcher=hook.matcher)
    ]
    runs = [
        subprocess.run(["/bin/sh", "-c", hook.command], cwd=tmp_path, env={}, capture_output=True, text=True)
        for hook in called
        if not hook.is_async
    ]
    decisions = [read_reply(agent, "PreToolUse", run.returncode, run.stdout, run.stderr) for run in runs]

    assert len(called) == row["runs"]
    assert strongest(decision or Decision.NOTHING for decision in decisions) == row["decision"]
