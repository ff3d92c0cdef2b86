"""What this release owes to the files that an earlier one stored, and to programs written against it."""

import json
import sqlite3
from contextlib import closing

import pytest
from format_samples import SAMPLES, flags, model, parameters, tour, unpack

from rulerent import overview
from rulerent.experiments.shards.files import read_shards
from rulerent.store.trials import TrialStore


@pytest.fixture(params=SAMPLES, ids=lambda sample: sample.name)
def sample(request):
    return request.param


@pytest.fixture
def released(sample):
    return json.loads((sample / "interface.json").read_text())


@pytest.fixture
def project(sample, tmp_path):
    return unpack(sample, tmp_path / "project")


def lost(released, today):
    gone = {name: sorted(set(items) - set(today.get(name, ()))) for name, items in released.items()}
    return {name: items for name, items in gone.items() if items or name not in today}


def test_the_first_release_has_a_sample():
    """With none, every other test here would be skipped."""
    assert SAMPLES[0].name == "0.1"


def test_config_corpora_probes_and_replies_give_the_same_verdicts_with_no_call(project, released):
    with model() as server:
        policies, prose = project.ablate(), project.ablate("--prose")
    assert policies.verdicts | prose.verdicts == released["verdicts"]
    assert (server.requests, policies.json["warnings"]) == ([], [])


def test_the_lock_passes_and_says_what_a_new_record_would(project):
    answer = project.run("gate", "--json").json
    assert (answer["gate"]["passed"], answer["up_to_date"]) == (True, True)


def test_every_receipt_is_current_without_the_lock(project, released):
    (project.root / "rulerent.lock").unlink()
    entries = overview(project.root).entries
    shown = {entry.id: "/".join(filter(None, (entry.status, entry.reason))) for entry in entries}
    assert shown == released["verdicts"]
    assert [entry.id for entry in entries if entry.changes] == []


def test_the_study_is_complete_and_scored(project):
    with model() as server:
        assert project.run("study", "run", "study", "--json").json["complete"]
    scored = project.run("study", "score", "study", "--json").json
    assert (server.requests, scored["complete"], scored["warnings"]) == ([], True, [])


def test_the_shard_is_read(project):
    ((_, shard),) = read_shards(project.root, ())
    assert shard.trials == json.loads(next(project.root.glob(".rulerent/shards/*")).read_text())["trials"]


def test_the_cache_is_opened_and_not_thrown_away(project):
    with closing(sqlite3.connect(project.root / ".rulerent/trials.sqlite")) as database:
        policy, context = database.execute("SELECT policy, context FROM contexts").fetchone()
    with closing(TrialStore(project.root)) as store:
        assert store.entries(policy, context)
        assert store.warnings == []


def test_no_command_flag_or_choice_is_gone(released):
    assert lost(released["flags"], flags()) == {}


def test_no_function_or_parameter_is_gone_and_no_new_one_is_required(released):
    today = parameters()
    assert lost(released["parameters"], today) == {}
    added = lost({name: today[name] for name in released["parameters"]}, released["parameters"])
    assert [one for name in added.keys() - {"Verdict"} for one in added[name] if one[-1] != "?"] == []


def test_no_json_field_is_gone_or_has_another_type_and_exit_codes_stand(project, released):
    assert lost(released["json"], tour(project)) == {}
