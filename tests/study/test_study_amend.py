import shutil

import pytest
from studies import PILE, cell_of

from rulerent.core.errors import InputError
from rulerent.core.study import Difference
from rulerent.experiments.study.prompts import prescribed

PREDICATE = ('contains = "pnpm add"', 'regex = "pnpm (add|i)"')


@pytest.fixture
def locked(lab):
    return lab.new().set(rounds=2).register()


def texts(lab, number):
    replies = lab.replies()
    calls = prescribed(lab.open().versions[number])
    return {(call.cell, replies[call.slot].reply.text) for call in calls if call.slot in replies}


def test_amendments_are_dated_chained_and_only_added(locked):
    before = {path: text for path, text in locked.project.snapshot().items() if path.name != "study.toml"}
    first = locked.set(rounds=3).amend("More power.").stamp
    second = locked.set(seed=1).amend("Another order.").stamp
    study = locked.open()
    assert study.amendments == (first, second)
    assert (first.previous, second.previous) == (study.versions[0].stamp.hash, first.hash)
    assert (first.reason, first.date, first.after_data) == ("More power.", "2026-01-02T03:04:05Z", False)
    assert first.changes == (Difference("rounds", "2", "3"),)
    assert [version.design.rounds for version in study.versions] == [2, 3, 3]
    assert before.items() <= locked.project.snapshot().items()
    assert "Made before any data.\n\nReason: More power." in (locked.folder / "AMENDMENT-1.md").read_text()


def test_a_changed_predicate_meets_the_same_replies_and_is_marked(locked):
    locked.run()
    amended = locked.edit(*PREDICATE).amend()
    assert (amended.stamp.after_data, amended.replies_kept) == (True, 8)
    assert locked.run().complete
    assert not locked.model.requests
    old, new = (version.probes[0] for version in locked.open().versions)
    assert old.pass_if != new.pass_if


def test_replies_under_a_changed_prompt_are_never_pooled_and_the_rest_are_kept(locked):
    locked.run(lambda *_: "before")
    assert locked.edit("rather than calm.", "and not at all calm.").amend().replies_kept == 6
    shutil.rmtree(locked.root / ".rulerent")
    locked.run(lambda *_: "after")
    assert list(map(cell_of, locked.model.requests)) == ["conflict"] * 2
    assert {text for _, text in texts(locked, 0)} == {"before"}
    assert texts(locked, 1) == texts(locked, 0) - {("conflict", "before")} | {("conflict", "after")}


@pytest.mark.parametrize(("key", "kept"), [("temperature = 0.5", 0), ("concurrency = 4", 8)])
def test_only_a_setting_that_shapes_a_reply_sets_replies_aside(locked, key, kept):
    locked.run()
    assert locked.edit("[model.main]", f"[model.main]\n{key}").amend().replies_kept == kept


def test_changing_a_prompt_and_changing_it_back_draws_no_new_replies(locked):
    locked.run(lambda *_: "first")
    locked.edit("lodash", "react").amend()
    locked.edit("react", "lodash").amend()
    locked.run(lambda *_: "second")
    assert {text for _, text in texts(locked, 2)} == {"first"}


def test_adding_rounds_after_data_is_marked_and_pays_only_for_them(locked):
    locked.run()
    stamp = locked.set(rounds=3).amend().stamp
    assert "AFTER DATA" in stamp.timing
    assert "adds rounds" in (locked.folder / "AMENDMENT-1.md").read_text()
    assert locked.run().spending.calls == 4


@pytest.mark.parametrize(
    "gone",
    [
        ["study/replies"],
        [".rulerent", "study/replies/round-001.jsonl"],
        [".rulerent", "study/replies/index.jsonl"],
    ],
)
def test_deleting_the_replies_does_not_make_an_amendment_one_before_data(locked, gone):
    locked.run(max_calls=3)
    for path in (locked.root / name for name in gone):
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    assert locked.edit(*PREDICATE).amend().stamp.replies_before == 3


def test_the_store_remembers_the_replies_of_a_model_that_has_changed_since(locked):
    locked.run(card={"name": "scripted:old"})
    shutil.rmtree(locked.folder / "replies")
    locked.run(max_calls=0)
    assert locked.edit(*PREDICATE).amend().stamp.replies_before == 8


def test_an_amendment_keeps_the_snapshot_unless_a_new_one_is_asked_for(locked):
    locked.run()
    locked.project.write("AGENTS.md", PILE + "- Be kind.\n")
    assert locked.edit(*PREDICATE).amend().replies_kept == 8
    amended = locked.amend(new_snapshot=True)
    assert [change.key for change in amended.stamp.changes] == ["snapshot.main.AGENTS.md.hash"]
    assert amended.replies_kept == 2
    assert [len(version.piles["main"].rules) for version in locked.open().versions] == [7, 7, 8]


def test_an_amendment_needs_no_file_of_the_project(locked):
    for name in ("AGENTS.md", "probes.toml", "rulerent.toml"):
        (locked.root / name).unlink()
    locked.edit('"Use pnpm"', '"functions short"').amend()
    assert locked.open().current.piles["main"].probed["add"] == ("keep-functions-short",)


def test_an_amendment_is_checked_as_a_registration_is(locked):
    with pytest.raises(InputError, match="does not forbid tools"):
        locked.edit("Do not use tools.", "").amend()
    assert not list(locked.folder.glob("**/*mendment*"))


@pytest.mark.parametrize(("reason", "said"), [("why not", "nothing to record"), (" ", "reason is blank")])
def test_an_empty_amendment_is_refused(locked, reason, said):
    with pytest.raises(InputError, match=said):
        locked.amend(reason)


@pytest.mark.parametrize("name", ["lock/amendment-1.json", "AMENDMENT-1.md"])
def test_the_mark_of_an_amendment_cannot_be_edited(locked, name):
    locked.set(rounds=3).amend("I peeked.")
    with pytest.raises(InputError, match="not the one that was registered"):
        locked.edit("I peeked.", "Planned.", name).open()


def test_an_amendment_cannot_be_taken_out_of_the_chain(locked):
    locked.set(rounds=3).amend()
    locked.set(seed=1).amend()
    (locked.folder / "lock/amendment-2.json").replace(locked.folder / "lock/amendment-1.json")
    (locked.folder / "AMENDMENT-2.md").replace(locked.folder / "AMENDMENT-1.md")
    with pytest.raises(InputError, match="does not follow"):
        locked.open()


def test_the_last_amendment_cannot_be_dropped_once_it_has_replies(locked):
    locked.set(rounds=3).amend()
    locked.run()
    (locked.folder / "lock/amendment-1.json").unlink()
    (locked.folder / "AMENDMENT-1.md").unlink()
    with pytest.raises(InputError, match="replies were gathered under it"):
        locked.set(rounds=2).open()
