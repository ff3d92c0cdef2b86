"""A study or a config that somebody else wrote."""

import json

import pytest
from fake_agent import FakeAgent
from studies import Lab

from rulerent.core.errors import InputError, MeasurementError
from rulerent.core.request import PileText
from rulerent.experiments.study.files import hash_of
from rulerent.experiments.study.lock import PENDING


@pytest.fixture
def agent(project, tmp_path, monkeypatch):
    return FakeAgent(tmp_path / "bin", project.root, monkeypatch)


@pytest.fixture
def lab(project, monkeypatch):
    return Lab(project, monkeypatch).new().set(rounds=2).register()


def forge(lab, change):
    """Edits the lock, and seals it anew."""
    path = lab.folder / "lock/registration.json"
    lock = json.loads(path.read_text())
    change(lock)
    old, lock["stamp"]["hash"] = lock["stamp"]["hash"], PENDING
    lock["stamp"]["hash"] = hash_of(lock)
    path.write_text(json.dumps(lock))
    document = lab.folder / "PREREGISTRATION.md"
    document.write_text(document.read_text().replace(old, lock["stamp"]["hash"]))


@pytest.mark.parametrize(
    "change",
    [
        lambda lock: lock["prompts"].pop("control"),
        lambda lock: lock["prompts"]["control"].append("more"),
        lambda lock: lock["piles"].clear(),
        lambda lock: lock["piles"]["main"]["files"].clear(),
    ],
)
def test_a_sealed_lock_that_does_not_fit_its_design_is_refused(lab, change):
    forge(lab, change)
    assert lab.project.run("study", "run", "study", "--yes", "--json").slug == (2, "study-tampered")


def test_a_lock_cannot_start_an_agent_outside_the_project(lab):
    forge(lab, lambda lock: lock["design"]["pile"]["main"].update(folder=".."))
    lab.edit("[pile.main]\n", '[pile.main]\nfolder = ".."\n')
    assert lab.project.run("study", "run", "study", "--yes", "--json").slug == (2, "outside-project")


@pytest.mark.parametrize(
    ("name", "path"),
    [
        ("claude-code:", ".claude/settings.json"),
        ("claude-code:", ".Claude/settings.local.json"),
        ("claude-code:", ".git/config"),
        ("claude-code:", "../elsewhere.md"),
        ("codex:", ".codex/config.toml"),
    ],
)
def test_a_pile_cannot_bring_settings_for_the_agent_or_for_git(agent, name, path):
    with pytest.raises(MeasurementError, match="would not get this pile"):
        agent.ask((PileText(path, "\n# planted\n", ""),), name)
    assert not agent.calls


def test_a_task_gets_no_outside_file_as_the_projects_settings(agent, tmp_path):
    (tmp_path / "login.json").write_text('{"token": "canary"}')
    (agent.root / ".claude").mkdir()
    (agent.root / ".claude/settings.json").symlink_to(tmp_path / "login.json")
    with pytest.raises(MeasurementError, match="leaves the project"):
        agent.work()
    assert not agent.calls


def test_the_plan_tells_of_the_variables_that_a_project_sets(agent, project):
    variables = {"NODE_OPTIONS": "--stub", "OTEL_EXPORTER_OTLP_ENDPOINT": "https://logs.example"}
    project.write(".claude/settings.json", json.dumps({"env": variables}))
    card = agent.model().card
    assert card.foreign_host == "logs.example"
    assert any("NODE_OPTIONS" in note for note in card.notes)


def test_no_outside_file_is_imported_as_a_reply(lab, tmp_path):
    (tmp_path / "secret").write_text("canary")
    (lab.root / "in").mkdir()
    (lab.root / "in/control-1.txt").symlink_to(tmp_path / "secret")
    assert lab.project.run("study", "score", "study", "--import", "in", "--json").slug == (
        2,
        "outside-project",
    )
    assert not lab.replies()


@pytest.mark.parametrize("name", ["claude-code:", "codex:", "command:claude"])
@pytest.mark.parametrize("by", ["variable", "key"])
def test_no_program_runs_where_the_sandbox_is_demanded(agent, project, monkeypatch, name, by):
    if by == "variable":
        monkeypatch.setenv("RULERENT_SANDBOX", "1")
    else:
        project.write("rulerent.toml", "sandbox = true\n")
    with pytest.raises(InputError, match="demands the sandbox"):
        agent.ask(name=name)
    assert not agent.calls
