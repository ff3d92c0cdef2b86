"""Stores and studies that are damaged, too new, or were being written when a run was killed."""

import os
import shutil
import sqlite3
from contextlib import closing

import pytest
from paid_runs import spread
from studies import Lab

from rulerent import InputError
from rulerent.core.digest import digest
from rulerent.core.reply import Reply
from rulerent.experiments.study.files import held
from rulerent.store.replies import ReplyStore

PAGE = 4096


def overwrite(at, size):
    return lambda content: content[:at] + b"\xaa" * size + content[at + size :]


DAMAGE = {
    # The change to the file's bytes, and how many replies it may destroy.
    "header": (overwrite(0, 100), 0),
    "index": (overwrite(2 * PAGE, PAGE), 0),
    "reply": (lambda content: content.replace(b'{"text"', b'{"t\xffxt"', 1), 1),
    "end": (lambda content: content[:-PAGE], 16),
}


def half_run(rig):
    rig.run("--max-calls", str(rig.needed - 1))
    (rig.root / "probes.draft.toml").unlink(missing_ok=True)
    shutil.rmtree(rig.root / "study/replies", ignore_errors=True)
    return rig.state / "replies.sqlite"


@pytest.mark.parametrize(("command", "kind", "damage"), spread(*DAMAGE, kinds=("openai",)))
def test_the_replies_of_a_damaged_store_are_not_paid_for_again(rig, command, kind, damage):
    rig, (change, lost) = rig(command, kind), DAMAGE[damage]
    store = half_run(rig)
    store.write_bytes(damaged := change(store.read_bytes()))
    run = rig.run()
    assert (run.slug, store.read_bytes()) == ((2, "bad-store"), damaged)
    store.unlink()
    rig.check(run, lost=lost)


def test_a_newer_store_is_left_as_it_is(rig):
    rig = rig("study", "openai")
    store = half_run(rig)
    with closing(sqlite3.connect(store, isolation_level=None)) as connection:
        connection.execute("PRAGMA user_version = 2")
        run = rig.run()
        assert run.slug == (2, "newer-store")
        assert connection.execute("PRAGMA user_version").fetchone() == (2,)
        connection.execute("PRAGMA user_version = 1")
    rig.check(run)


@pytest.mark.parametrize(
    ("damage", "in_the_log", "least"),
    [("index", 0, 40), ("end", 0, 35), ("header", 0, 20), ("leaves", 10, 10)],
)
def test_no_reply_is_rescued_with_another_text(tmp_path, damage, in_the_log, least):
    """Every other reply is longer than a page. Without SQLite, only the short ones are found."""
    replies = {digest(number): Reply(f"{number} é" * (1500 if number % 2 else 9)) for number in range(40)}
    root, store = tmp_path / "copy", ReplyStore(tmp_path)
    for number, (key, reply) in enumerate(replies.items(), 1):
        store.put(key, reply)
        if number == 40 - in_the_log:
            store.close()
    path = shutil.copytree(tmp_path / ".rulerent", root / ".rulerent") / "replies.sqlite"
    store.close()
    path.write_bytes(
        (DAMAGE[damage][0] if damage in DAMAGE else overwrite(4 * PAGE, 9 * PAGE))(path.read_bytes())
    )
    with closing(ReplyStore(root)) as store, pytest.raises(InputError, match="were copied to"):
        list(map(store.get, replies))
    path.unlink()
    with closing(ReplyStore(root)) as store:
        found = {key: reply for key in replies if (reply := store.get(key))}
    assert found.items() <= replies.items()
    assert len(found) >= least


@pytest.mark.parametrize("name", ["index.jsonl", "round-002.jsonl"])
def test_a_studys_damaged_replies_come_back_as_its_message_says(rig, name):
    rig = rig("study", "openai")
    rig.run()
    path = rig.root / "study/replies" / name
    path.write_bytes(path.read_bytes()[:-30])
    runs = rig.run(), rig.project.run("study", "score", "study", "--json")
    assert [run.slug for run in runs] == [(2, "replies-changed")] * 2
    assert "move replies/ out of the study" in runs[0].stderr
    path.parent.rename(rig.root.with_name("replies"))
    rig.check(*runs)


def test_replies_that_are_being_written_are_not_taken_for_edited_ones(rig):
    rig = rig("study", "openai")
    rig.run()
    (rig.root / "study/replies/round-003.jsonl").unlink()
    with held(rig.root / "study"):
        assert rig.project.run("study", "score", "study", "--json").slug == (2, "study-busy")


STEPS = {
    "new": ("new", "other"),
    "register": ("register", "study"),
    "run": ("run", "study", "--yes"),
    "import": ("score", "study", "--import", "in"),
    "amend": ("amend", "study", "--reason", "a test"),
}


@pytest.mark.parametrize("step", STEPS)
def test_a_study_step_that_is_killed_at_any_write_can_be_repeated(project, tmp_path, monkeypatch, step):
    """The project is copied just before each file gets its name, which is what a kill would leave."""
    lab = Lab(project, monkeypatch).new().set(rounds=2)
    if step not in ("new", "register"):
        lab.register()
    if step == "amend":
        lab.set(rounds=3)
    for number in (1, 2):
        project.write(f"in/control-{number}.txt", "1. pnpm add")
    moments = []

    def copying_first(name_it):
        def copy_and_name(*paths):
            moments.append(shutil.copytree(lab.root, tmp_path / f"moment-{len(moments)}"))
            return name_it(*paths)

        return copy_and_name

    def outcome():
        run = project.run("study", *STEPS[step], "--json")
        assert run.status == 0, run.stderr
        names = {path.relative_to(lab.root) for path in project.snapshot() if ".rulerent" not in path.parts}
        return names, step == "new" or (len(lab.open().versions), sorted(lab.replies()))

    with monkeypatch.context() as patched:
        for name in ("replace", "link"):
            patched.setattr(os, name, copying_first(getattr(os, name)))
        clean = outcome()
    assert moments
    for moment in moments:
        shutil.rmtree(lab.root)
        moment.rename(lab.root)
        assert outcome() == clean, moment.name
