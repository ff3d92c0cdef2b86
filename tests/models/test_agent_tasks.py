"""What a task may do, and what is reported of it."""

import json
import os
import threading
import time
from contextlib import suppress
from pathlib import Path

import pytest
from fake_agent import FakeAgent, claude_says, pile

from rulerent.core.errors import InputError
from rulerent.core.reply import Change
from rulerent.core.request import Request, Task

TASK = Request((), "Go.", task=Task())


@pytest.fixture
def agent(project, tmp_path, monkeypatch):
    return FakeAgent(tmp_path / "bin", project.root, monkeypatch)


def test_changes_are_the_agents_and_the_next_call_starts_afresh(agent, project):
    for name in ("edited", "gone", "same", "folder/inner"):
        project.write(name, "one\n")
    steps = r"echo two >> edited; rm -r gone folder; echo one > same; printf '\0' > binary; echo new > folder"
    agent.play(claude_says(), shell=f"{steps}; git add -A; git commit -qm Mine; git log --format=%s")
    request = Request(pile({"CLAUDE.md": "Be brief"}), "Go.", task=Task("echo x > by-check; exit 3"))
    first, second = agent.answers(agent.model(), request, request)
    assert first.work.changes == (
        Change("binary", "added", None),
        Change("edited", "edited", "two\n"),
        Change("folder", "added", "new\n"),
        Change("folder/inner", "deleted"),
        Change("gone", "deleted"),
    )
    assert (first.work.check, second.work) == (3, first.work)
    assert agent.calls[0]["files"] == agent.calls[1]["files"]
    assert agent.calls[1]["printed"] == "Mine\nStart\n"


def test_nothing_is_written_through_to_the_project(agent, project, tmp_path):
    project.write("node_modules/left-pad/index.js", "module")
    project.write(".venv/pyvenv.cfg", "")
    project.write(".venv/lib/app.pth", f"{project.root}/src")
    project.write(".venv/bin/pip", f'#!/bin/sh\necho x > "{project.root}/.venv/installed"').chmod(0o755)
    (project.root / "link").symlink_to(project.root / "node_modules")
    os.mkfifo(project.root / "pipe.toml")
    before = project.snapshot()
    steps = "echo x > node_modules/left-pad/index.js; echo x > link/new; .venv/bin/pip"
    # A link that the agent leaves behind is not followed when the copy is put back.
    agent.play(claude_says(), shell=f'{steps}; rm -r .venv/lib; ln -s "{project.root}/.venv/lib" .venv/lib')
    first, _ = agent.answers(agent.model(), TASK, TASK)
    assert project.snapshot() == before
    assert {".venv/installed", "node_modules/new"} <= {change.path for change in first.work.changes}
    assert agent.files[".venv/lib/app.pth"] == f"{agent.calls[-1]['top']}/src"
    assert agent.files["node_modules/left-pad/index.js"] == "module"


def test_copy_is_put_back_after_the_agent_wrecked_it(agent, project):
    project.write("src/app.py", "app")
    agent.play(claude_says(), shell="chmod 0 src; rm -rf .git")
    agent.answers(agent.model(), TASK, TASK)
    assert agent.calls[1]["files"] == {"src/app.py": "app"}


def test_check_that_does_not_end_has_no_status(agent):
    assert agent.work(check="sleep 60", timeout=3).work.check is None


def test_fingerprint_of_a_task_covers_the_project_and_not_the_probes(agent, project):
    def fingerprints(**config):
        model = agent.model(**config)
        return model.fingerprint(Request((), "Go.")), model.fingerprint(TASK)

    project.write("app.py", "one")
    text, task = fingerprints()
    for name in ("probes.toml", "rulerent.toml", ".rulerent/replies.sqlite", "__pycache__/app.pyc"):
        project.write(name, "[[probe]]")
    assert fingerprints() == (text, task)
    assert [
        new == old for new, old in zip(fingerprints(permissions="bypass"), (text, task), strict=True)
    ] == [True, False]
    project.write("app.py", "two")
    assert fingerprints()[0] == text and fingerprints()[1] != task
    project.write(".claude/settings.json", '{"model": "opus"}')
    assert fingerprints()[0] != text


@pytest.mark.parametrize(
    ("name", "permissions", "mode"),
    [
        ("claude-code:", "project", "default"),
        ("claude-code:", "accept-edits", "acceptEdits"),
        ("claude-code:", "bypass", "bypassPermissions"),
        ("codex:", "project", "workspace-write"),
        ("codex:", "accept-edits", "workspace-write"),
        ("codex:", "bypass", "danger-full-access"),
    ],
)
def test_only_rulerents_config_bypasses_and_the_plan_says_so(agent, project, name, permissions, mode):
    project.write(".claude/settings.json", json.dumps({"permissions": {"defaultMode": "bypassPermissions"}}))
    project.write(".codex/config.toml", 'sandbox_mode = "danger-full-access"')
    agent.work(name=name, permissions=permissions)
    agent.ask(name=name, permissions=permissions)
    task, text = (call["words"] for call in agent.calls)
    assert mode in task and {"default", "read-only"} & set(text)
    assert ("BYPASSED" in str(agent.model(name, permissions=permissions).card)) == (permissions == "bypass")


@pytest.mark.parametrize("rule", ["Bash", "Bash(*)", "Bash(:*)", "*", "B*"])
def test_options_are_no_way_to_bypass(agent, rule):
    with pytest.raises(InputError, match="lets anything run"):
        agent.model(options={"allow": [rule]})


def test_further_allow_rules_are_passed_on_and_named(agent):
    options = {"allow": ["Bash(make test)"]}
    agent.work(options=options)
    assert agent.calls[0]["settings"]["permissions"]["allow"] == ["Bash(make test)"]
    assert "Bash(make test)" in str(agent.model(options=options).card)


def test_close_ends_a_running_call_and_removes_its_copy(agent, tmp_path):
    sign = tmp_path / "started"
    agent.play(shell=f'echo "$$ $PWD" > "{sign}"; exec sleep 600')
    model = agent.model()
    model.start()

    def call():
        with suppress(KeyboardInterrupt):
            model.answer([TASK], lambda *_: None)

    thread = threading.Thread(target=call)
    thread.start()
    while thread.is_alive() and not (sign.exists() and sign.read_text()):
        time.sleep(0.01)
    model.close()
    thread.join()
    assert not Path(sign.read_text().strip().split(" ", 1)[1]).parents[2].exists()
    assert agent.calls == []
