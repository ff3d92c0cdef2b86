import os
import shutil
from pathlib import Path

import pytest
from gates import DENY, SETTINGS, breaches, gate, lock_of, measured, permit, record

import rulerent
from rulerent.corpus.placeholders import Placeholders
from rulerent.store.lock import LockFile, lock_text

SAMPLE = Path(__file__).parent / "data/format-1"


def slug_of(project, **options):
    with pytest.raises(rulerent.InputError) as caught:
        gate(project.root, **options)
    return caught.value.slug


def test_a_lock_of_the_first_format_still_opens_and_passes(project):
    """Never regenerate the sample. If a hash or a token estimate changes, users' gates fail on an upgrade."""
    for path in SAMPLE.iterdir():
        target = project.root / path.name.removesuffix(".in").replace("dot-claude.", ".claude/")
        target.parent.mkdir(exist_ok=True)
        shutil.copy(path, target)
    result = gate(project.root)
    assert result.passed
    assert result.today == result.recorded
    assert {rule.kind for rule in result.today.rules} == {"code", "entry", "prose"}
    assert any(rule.sampled for rule in result.today.rules)


def test_moving_things_about_changes_no_byte(project):
    before = record(measured(project))
    permit(project, ask=[], deny=DENY[::-1]).cases(ok=["ls"], deny=["dd y", "rm x"])
    (project.root / "rulerent.lock").unlink()
    assert record(project) == before
    assert not gate(project.root, record=True).written


def test_it_holds_no_secret_and_no_home_folder(project):
    token = Placeholders({}).fill("@GITHUB_TOKEN@")
    entries = [f"Bash(gh {token})", "Bash(PGPASSWORD=hunter2swordfish psql)", "Read(//Users/alice/notes/**)"]
    lock = record(permit(project, allow=entries, deny=[f"Bash(a {token} && b)"])).lower()
    assert not any(word in lock for word in (token[4:20].lower(), "hunter2", "alice", str(project.root)))
    assert breaches(project) == []


def test_any_text_comes_back_as_it_was_written(project):
    odd = ['Bash(a "\\" \x7f \u202e \U000e0041 \U0001f600 é)', "Bash(\ud800)", "Bash(a\n=======\nb)"]
    written = record(permit(project, allow=odd))
    assert all(line.isprintable() for line in written.split("\n"))
    assert lock_text(LockFile(project.root).read()) == written
    assert breaches(project) == []


@pytest.mark.parametrize(
    ("damage", "slug"),
    [
        (lambda text: b"", "bad-lock"),
        (lambda text: text[: text.index(b"cases = [")], "bad-lock"),
        (lambda text: text.replace(b"unmeasured", b"fine"), "bad-lock"),
        (lambda text: text.replace(b"rules = [", b"rules = [\n<<<<<<< HEAD"), "lock-conflict"),
    ],
)
def test_a_damaged_lock_is_refused_until_it_is_loosened(project, damage, slug):
    before = record(permit(project, deny=DENY))
    (project.root / "rulerent.lock").write_bytes(damage(before.encode()))
    assert slug_of(project) == slug_of(project, record=True) == slug
    assert record(project, loosen=True) == before


def test_a_lock_that_powershell_has_saved_as_utf_16_still_holds(project):
    (project.root / "rulerent.lock").write_text(record(permit(project, deny=DENY)), "utf-16")
    assert breaches(project) == []


def test_a_newer_lock_is_never_overwritten(project):
    permit(project, deny=DENY).write("rulerent.lock", "format = 2\n")
    assert slug_of(project, record=True, loosen=True) == "newer-lock"
    assert lock_of(project) == "format = 2\n"


@pytest.mark.parametrize("make", [lambda path: path.symlink_to(SETTINGS), os.mkfifo, Path.mkdir])
def test_only_a_plain_file_is_a_lock(project, make):
    make(permit(project, deny=DENY).root / "rulerent.lock")
    before = project.snapshot()
    assert slug_of(project, record=True, loosen=True) == "bad-lock"
    assert project.snapshot() == before


def test_with_nothing_to_check_there_is_no_pass(project):
    assert slug_of(project) == "no-lock"
    assert slug_of(project, record=True) == "no-agent-config"
    assert slug_of(project, loosen=True) == "usage"
