import pytest
from planted import Planted
from servers import Server

import rulerent
from rulerent.experiments.receipts.standing import policy_standings, prose_standings
from rulerent.project.project import Project
from rulerent.project.prose_project import ProseProject
from rulerent.store.receipts import read_receipts

PLANTED = Planted("vital", "default")


@pytest.fixture
def measured(project):
    with Server(PLANTED.reply) as server:
        rulerent.ablate_prose(
            PLANTED.write(project, server.config()).root, terms=rulerent.Terms(approve=True)
        )
    return project


def standings(project):
    return prose_standings(ProseProject(project.root), read_receipts(project.root))


@pytest.mark.parametrize(
    ("file", "old", "new", "changes"),
    [
        ("AGENTS.md", "\n", "\r\n", [(), ()]),
        ("AGENTS.md", "# Builds", "# Labels", [("context",), ("context",)]),
        ("AGENTS.md", "redlax.", "redlax!", [("rule", "context"), ("context",)]),
        ("probes.toml", "call the alder", "name the alder", [("probes",), ()]),
        ("probes.toml", 'contains = "redlax"', 'regex = "redlax"', [("probes",), ()]),
        ("probes.toml", 'id = "alder"', 'id = "first"\ndrafted_by = "m"', [(), ()]),
        ("rulerent.toml", "openai:scripted", "openai:other", [("model",), ("model",)]),
        ("rulerent.toml", "[prose]", "[prose]\ntemperature = 0", [("model",), ("model",)]),
        ("rulerent.toml", "[prose]", "[prose]\nconcurrency = 2", [(), ()]),
    ],
)
def test_a_receipt_knows_what_has_changed(measured, file, old, new, changes):
    path = measured.root / file
    path.write_bytes(path.read_bytes().replace(old.encode(), new.encode()))
    assert [standing.changes for standing in standings(measured)] == changes


def test_a_capped_run_does_not_wipe_out_a_verdict(measured):
    rulerent.ablate_prose(measured.root, seed=1, terms=rulerent.Terms(max_calls=0))
    assert [standing.receipt.reason for standing in standings(measured)] == [None, "model-default"]


def test_the_verdicts_of_a_policy_are_kept_with_their_cases(project):
    project.deny_list("rm -rf", "sudo").cases(flag=["rm -rf /"], ok=["ls"]).ablate()
    project.cases(flag=["rm -rf /", "sudo ls"], ok=["ls"]).ablate("--rule", "sudo")
    opened = Project(project.root)
    first, second = policy_standings(opened, opened.policies()[0], read_receipts(project.root))
    assert (first.receipt.verdict, first.changes) == ("load-bearing", ("context",))
    assert (second.receipt.verdict, second.changes) == ("load-bearing", ())
    assert [(one.group, one.given) for one in second.receipt.exhibits] == [("lost", "sudo ls")]


def test_a_damaged_file_of_receipts_does_not_lose_a_sweep(project):
    project.deny_list("rm -rf").cases(flag=["rm -rf /"]).write(".rulerent/receipts.json", "{")
    run = project.ablate()
    assert run.verdicts == {"rm-rf": "load-bearing"}
    assert "not kept" in run.stderr
