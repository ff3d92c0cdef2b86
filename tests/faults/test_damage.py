"""A stored file is damaged, or comes from a later release. RULERENT_FAULTS=all spoils many more places."""

import os
import random
import re
import sqlite3

import pytest

ROUNDS = 300 if os.environ.get("RULERENT_FAULTS") == "all" else 6
FILES = {
    ".rulerent/trials.sqlite": "ablate",
    ".rulerent/receipts.json": "prune",
    ".rulerent/shards/1-of-1.json": "merge",
    "rulerent.lock": "gate",
}


def spoilt(content, seed):
    chance = random.Random(seed)
    place = chance.choice([at for at, byte in enumerate(content) if byte])
    return [
        content[:place],
        content[:place] + chance.randbytes(8) + content[place + 8 :],
        content[:place] + bytes([content[place] ^ 1 << chance.randrange(7)]) + content[place + 1 :],
    ][seed % 3]


def used(lab, name):
    project = lab(FILES[name], ["patterns"])
    project.ablate()
    return project, project.root / name


@pytest.mark.parametrize("name", [name for name in FILES if name != "rulerent.lock"])
def test_a_damaged_file_gives_the_same_result_or_none(lab, name):
    project, path = used(lab, name)
    if name.endswith("sqlite"):
        project.words = ["ablate", "--json"]
    whole, expected = path.read_bytes(), project.result(project.run())
    for seed in range(ROUNDS):
        path.write_bytes(spoilt(whole, seed))
        run = project.run()
        if run.status and not name.endswith("sqlite"):
            assert run.slug[0] == 2 and path.parent.name in run.stderr, (seed, run.stderr)
        else:
            assert project.result(run) == expected, seed
    assert project.files() == project.before


@pytest.mark.parametrize(
    "content", [b"", b"\0" * 99, b"format = 1\n", b"format = 1\nrules = [\n", b"[" * 9999]
)
def test_a_damaged_lock_passes_no_gate_and_is_not_written_over(lab, content):
    project = lab("record", ["patterns"])
    (project.root / "rulerent.lock").write_bytes(content)
    assert {project.run().slug, project.run("gate", "--json").slug} == {(2, "bad-lock")}
    assert (project.root / "rulerent.lock").read_bytes() == content


def test_a_stored_outcome_that_still_parses_is_known_to_be_damaged(lab):
    project, path = used(lab, ".rulerent/trials.sqlite")
    expected, whole = project.ablate().verdicts, path.read_bytes()
    assert b'"deny","nothing"' in whole
    path.write_bytes(whole.replace(b'"deny","nothing"', b'"nothing","deny"'))
    assert project.ablate().verdicts == expected


@pytest.mark.parametrize(
    ("name", "slug"),
    [
        (".rulerent/trials.sqlite", None),
        (".rulerent/receipts.json", "newer-store"),
        (".rulerent/shards/1-of-1.json", "shard-format"),
        ("rulerent.lock", "newer-lock"),
    ],
)
def test_a_file_of_a_later_release_is_named_and_left_alone(lab, name, slug):
    project, path = used(lab, name)
    if slug:
        path.write_bytes(re.sub(rb'(format"?\s*[:=] )1', rb"\g<1>7", path.read_bytes()))
    else:
        connection = sqlite3.connect(path)
        connection.execute("PRAGMA user_version = 7")
        connection.close()
    newer, run = path.read_bytes(), project.run()
    assert run.slug == (2, slug) if slug else run.status == 0
    assert re.search(r"format (is )?7.* reads (format )?1", run.stderr)
    project.ablate()
    project.run("gate", "--record", "--loosen")
    assert path.read_bytes() == newer


def test_a_shard_whose_format_is_text_is_called_damaged(lab):
    project, path = used(lab, ".rulerent/shards/1-of-1.json")
    path.write_text(path.read_text().replace('"format": 1', '"format": "1"'))
    run = project.run()
    assert run.slug == (2, "bad-shard") and 'its format is "1", which is not a whole number' in run.stderr


@pytest.mark.parametrize("name", ["deny.txt", ".rulerent/shards/1-of-1.json"])
def test_a_shard_is_not_written_over_a_rule_file_or_through_a_link(lab, name):
    project = lab("shard", ["patterns"])
    (project.root / ".rulerent/shards").mkdir(parents=True)
    (project.root / ".rulerent/shards/1-of-1.json").symlink_to(project.root / "deny.txt")
    flags = ["-o", str(project.root / name)] if name == "deny.txt" else []
    assert project.run(*project.words, *flags).slug == (2, "not-empty")
    assert project.files() == project.before
