"""Files that are edited while a run is under way."""

import pytest
from fake_agent import FakeAgent
from paid_runs import spread

from rulerent.core.errors import MeasurementError
from rulerent.core.request import Request, Task
from rulerent.experiments.receipts.standing import prose_standings
from rulerent.project.prose_project import ProseProject
from rulerent.store.receipts import read_receipts

EDITS = {
    "pile": ("AGENTS.md", "redlax.", "redlax!!"),
    "probes": ("probes.toml", "contains = ", "line = "),
    "config": ("rulerent.toml", "[prose]", "[prose]\ntemperature = 1"),
}


def edit_during_a_run(rig, path, old, new):
    """Returns the run, and the function that undoes the edit."""
    before = path.read_text()

    def fault(number):
        if number == 1:
            path.write_text(before.replace(old, new))

    rig.fault = fault
    return rig.run(), lambda: path.write_text(before)


@pytest.mark.parametrize(("command", "kind", "edit"), spread(*EDITS, kinds=("openai", "anthropic")))
def test_a_run_measures_the_files_as_they_were_at_its_start(rig, command, kind, edit):
    rig, (name, old, new) = rig(command, kind), EDITS[edit]
    run, undo = edit_during_a_run(rig, rig.root / name, old, new)
    undo()
    if (command, edit) == ("prune", "pile"):
        # Its patch would be for the old text.
        assert run.slug == (3, "edited-meanwhile")
    else:
        assert {**rig.result(run), "warnings": []} == {**rig.clean, "warnings": []}
    assert not any("!!" in request.text or "temperature" in request.body for request in rig.server.requests)
    rig.check()


@pytest.mark.parametrize(("edit", "change"), [("pile", "rule"), ("probes", "probes"), ("config", "model")])
def test_no_receipt_claims_the_edited_file(rig, edit, change):
    def first():
        return prose_standings(ProseProject(rig.root), read_receipts(rig.root))[0]

    rig, (name, old, new) = rig("ablate", "openai"), EDITS[edit]
    _, undo = edit_during_a_run(rig, rig.root / name, old, new)
    assert change in first().changes
    undo()
    assert (first().receipt.verdict, first().changes) == ("load-bearing", ())


def test_an_edited_model_script_ends_the_run(rig):
    rig = rig("ablate", "command")
    run, undo = edit_during_a_run(rig, rig.root / "model.py", "import json", "import os, json")
    assert run.slug == (3, "model-changed")
    undo()
    rig.check(run)


def test_a_task_is_not_stored_under_a_project_that_it_did_not_see(project, tmp_path, monkeypatch):
    agent = FakeAgent(tmp_path / "bin", project.root, monkeypatch)
    project.write("app.py", "old")
    model, request = agent.model(), Request((), "Go.", task=Task(None))
    model.fingerprint(request)
    project.write("app.py", "new")
    with pytest.raises(MeasurementError, match="was edited"):
        agent.answers(model, request)
    assert not agent.calls
