import shutil
import subprocess
import sys
from dataclasses import replace

import pytest
from gates import breaches, edit, gate, keep, lock_of, record
from planted import Planted
from projects import Project
from servers import Server

import rulerent
from rulerent.experiments.receipts.issuing import keep_receipts
from rulerent.store.receipts import read_receipts, write_receipts

PLANTED = Planted("vital", "default", "unprobed")
VITAL, DEFAULT, UNPROBED = map(PLANTED.id, PLANTED.truths)


def measure(project, planted=PLANTED):
    with Server(planted.reply) as server:
        rulerent.ablate_prose(
            planted.write(project, server.config()).root, terms=rulerent.Terms(approve=True)
        )
    return project


@pytest.fixture(scope="module")
def author(tmp_path_factory):
    """Where the prose was measured. The server is gone by the time of any gate."""
    project = measure(Project(tmp_path_factory.mktemp("prose") / "project"))
    record(project)
    return project


@pytest.fixture
def clone(author, project):
    shutil.copytree(author.root, project.root, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".rulerent"))
    return project


def without_tokens(found):
    return [one for one in found if one[0] != "over-ceiling"]


def test_a_fresh_clone_passes_and_records_the_same_without_loading_an_sdk(clone):
    before = lock_of(clone)
    code = (
        "import sys; from rulerent.cli.main import main; assert main(['gate', '--record']) == 0;"
        "assert not {'openai', 'anthropic', 'torch'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], cwd=clone.root, check=True)
    assert lock_of(clone) == before
    assert 'verdict = "load-bearing"' in before


@pytest.mark.parametrize(
    ("file", "old", "new", "expected"),
    [
        ("AGENTS.md", "\n", "\r\n", []),
        ("AGENTS.md", "redlax.", "redlax!", [("expired-receipt", VITAL)]),
        ("AGENTS.md", "radecx.", "radecx!", [("edited-rule", UNPROBED)]),
        ("AGENTS.md", "radecx.\n", "radecx.\n- Be brief.\n", [("new-rule", "be-brief")]),
        ("AGENTS.md", f"- {PLANTED.text('birch')}\n", "", []),
        ("probes.toml", "call the alder", "name the alder", [("expired-receipt", VITAL)]),
        ("rulerent.toml", ":scripted", ":other", [("expired-receipt", VITAL), ("expired-receipt", DEFAULT)]),
    ],
)
def test_a_change_to_the_prose(clone, file, old, new, expected):
    edit(clone, file, old, new)
    assert without_tokens(breaches(clone)) == expected


def test_a_receipt_from_an_older_pile_passes_and_is_marked(clone):
    edit(clone, "AGENTS.md", f"- {PLANTED.text('cedar')}\n", "")
    result = gate(clone.root)
    assert result.passed
    assert any("older pile" in note and VITAL in note for note in result.notes)


def test_keep_admits_a_new_rule_but_renews_no_receipt(clone):
    keep(clone, "*")
    edit(clone, "AGENTS.md", "radecx.\n", "radecx.\n- Be brief.\n")
    (clone.root / "probes.toml").unlink()
    assert without_tokens(breaches(clone)) == [("expired-receipt", VITAL), ("expired-receipt", DEFAULT)]


def test_deleting_the_table_does_not_switch_the_check_off(clone):
    clone.write("rulerent.toml", "")
    assert breaches(clone) == [("prose-gone", "[prose]")]


def test_a_receipt_counts_only_once_it_is_recorded(clone):
    planted = Planted("vital", "default", "unprobed", "vital")
    edit(measure(clone, planted), "AGENTS.md", f"- {PLANTED.text('cedar')}\n", "")
    found = [one for one in gate(clone.root).breaches if one.code != "over-ceiling"]
    assert [(one.subject, "gate --record" in one.remedy) for one in found] == [(planted.id("dogwood"), True)]
    edit(clone, "AGENTS.md", f"- {PLANTED.text('birch')}\n", "")
    record(clone)
    assert breaches(clone) == []


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"verdict": rulerent.Verdict.BROKEN, "date": "2001-01-01"}, []),
        ({"verdict": rulerent.Verdict.INCONCLUSIVE, "reason": "model-error"}, []),
        ({"date": "2999-01-01"}, []),
        ({"verdict": rulerent.Verdict.BROKEN}, [("newly-broken", VITAL)]),
    ],
)
def test_only_a_later_and_decided_receipt_displaces_a_recorded_one(author, clone, fields, expected):
    before = lock_of(clone)
    write_receipts(clone.root, [replace(read_receipts(author.root)[None, VITAL], **fields)])
    assert breaches(clone, record=True) == expected
    assert lock_of(clone) == before


@pytest.mark.parametrize(("complete", "expected"), [(False, "load-bearing"), (True, "inconclusive")])
def test_a_capped_run_that_ends_inconclusive_wipes_out_no_verdict(author, project, complete, expected):
    decided = read_receipts(author.root)[None, VITAL]
    keep_receipts(project.root, [decided])
    failed = replace(decided, verdict=rulerent.Verdict.INCONCLUSIVE, reason="indeterminate")
    keep_receipts(project.root, [failed], complete=complete)
    assert read_receipts(project.root)[None, VITAL].verdict == expected
