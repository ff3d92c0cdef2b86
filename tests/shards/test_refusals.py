import json
import os
from pathlib import Path

import pytest
from sharding import shards

from rulerent.experiments.shards import helpers, plan
from rulerent.project.project import Project


@pytest.fixture
def guard(project):
    project.write("lib/words.sh", "source lib/deeper.sh\n")
    project.write("lib/deeper.sh", "word=alpha\n")
    body = 'source lib/words.sh\nif [[ $text == *alpha* ]]; then echo "$word"; fi\n'
    return project.shell_command(body).cases(flag=["alpha 1", "alpha 2"])


def refusal(project, *paths):
    run = project.run("merge", "--json", *map(str, paths))
    assert not list(project.root.glob(".rulerent/receipts*"))
    return *run.slug, run.json["error"]["message"]


def append(project, name, text):
    with (project.root / name).open("a") as file:
        file.write(text)


CHANGES = {
    "guard.sh": lambda project: append(project, "guard.sh", "true\n"),
    "lib/deeper.sh": lambda project: append(project, "lib/deeper.sh", "word=\n"),
    "the cases of": lambda project: project.cases(flag=["alpha 1", "alpha 3"]),
    "the labels of": lambda project: project.cases(flag=["alpha 1"], ok=["alpha 2"]),
    "the settings of": lambda project: append(project, "rulerent.toml", "timeout = 20\n"),
    "[placeholders]": lambda project: append(project, "rulerent.toml", '[placeholders]\nMINE = "x"\n'),
}


@pytest.mark.parametrize("what", CHANGES)
def test_a_change_between_shards_or_after_them_is_named(guard, what):
    first, second = shards(guard, 2)
    CHANGES[what](guard)
    status, slug, message = refusal(guard, first, second)
    assert (status, slug, what in message) == (2, "stale-shards", True)
    guard.run("ablate", "--shard", "2/2", "-o", second)
    status, slug, message = refusal(guard, first, second)
    assert (status, slug, what in message) == (2, "different-plans", True)


def test_other_flags_counts_and_releases_are_other_plans(guard, monkeypatch):
    first, second = shards(guard, 2)
    for flags, what in ((("2/2", "--exhaustive"), "--exhaustive"), (("2/3",), "the number of shards")):
        guard.run("ablate", "-o", second, "--shard", *flags)
        assert what in refusal(guard, first, second)[2]
    monkeypatch.setattr(plan, "release_digest", lambda: "another")
    guard.run("ablate", "-o", second, "--shard", "2/2")
    assert "the release of rulerent" in refusal(guard, first, second)[2]


def test_missing_repeated_and_damaged_shards_are_refused(guard, tmp_path):
    assert refusal(guard)[:2] == (2, "missing-shard")
    first, second, third = shards(guard, 3)
    assert "shard 2/3" in refusal(guard, first, third)[2]
    assert refusal(guard, first, second, third, first)[:2] == (2, "repeated-shard")
    os.mkfifo(tmp_path / "pipe")
    for nothing in (tmp_path / "absent.json", tmp_path / "pipe", guard.root / "lib"):
        assert refusal(guard, first, nothing)[:2] == (2, "missing-shard")

    good = Path(second).read_text()
    damage = {
        "bad-shard": [
            "",
            good[:200],
            "[]",
            "\0\x01",
            good.replace('"decisions": "d"', '"decisions": "n"'),
            guard.ablate("--rule", "nothing").stdout,
        ],
        "shard-format": [json.dumps(json.loads(good) | {key: 2}) for key in ("format", "shard_format")],
    }
    for slug, texts in damage.items():
        for text in texts:
            Path(second).write_text(text)
            status, found, message = refusal(guard, first, second, third)
            assert (status, found, message.startswith(second)) == (2, slug, True)


def test_shards_from_machines_that_answer_otherwise_are_refused(project, tmp_path):
    body = f"[[ -e '{tmp_path}/tool' ]] || exit 0\nif [[ $text == *alpha* ]]; then echo alpha; fi\n"
    project.shell_command(body).cases(flag=["alpha 1", "alpha 2"])
    project.run("ablate", "--shard", "1/2")
    (tmp_path / "tool").touch()
    project.run("ablate", "--shard", "2/2")
    assert refusal(project)[:2] == (3, "machines-differ")


@pytest.mark.parametrize(
    "flags",
    [
        *(("--shard", share) for share in ("0/3", "4/3", "1/0", "1", "a/b", "1/99999999")),
        *(("--shard", "1/2", flag) for flag in ("--parts", "--prose", "--since=HEAD")),
        ("-o", "table.json"),
    ],
)
def test_what_a_shard_cannot_do_is_a_usage_error(guard, flags):
    assert guard.ablate(*flags).slug == (2, "usage")


def test_an_empty_file_that_switches_the_policy_is_part_of_the_plan(project):
    project.shell_command("[[ ! -e lib/OFF ]] || exit 0\nif [[ $text == *alpha* ]]; then echo alpha; fi\n")
    paths = shards(project.cases(flag=["alpha"]), 1)
    project.write("lib/OFF", "")
    assert refusal(project, *paths)[:2] == (2, "stale-shards")


def test_a_common_word_does_not_lead_to_the_whole_repository(guard, monkeypatch):
    monkeypatch.setattr(helpers, "_MOST_HELPERS", 10)
    append(guard, "guard.sh", "# index\n")
    for number in range(30):
        guard.write(f"app/{number}/index.js", "// nothing\n")
    opened = Project(guard.root)
    found = helpers.helper_digests(opened, opened.policies(None))
    assert len(found) == 10
    assert {"lib/words.sh", "lib/deeper.sh"} <= found.keys()


@pytest.mark.parametrize("place", [None, "shard.json"])
def test_an_earlier_shard_does_not_stand_in_for_one_that_failed(project, tmp_path, place):
    body = f"[[ ! -e '{tmp_path}/broken' ]] || exit 9\nif [[ $text == *alpha* ]]; then echo alpha; fi\n"
    project.shell_command(body).cases(flag=["alpha"])
    paths = [str(tmp_path / place)] if place else []
    flags = ("--shard", "1/1", *(f"--output={path}" for path in paths))
    assert project.ablate(*flags).status == 0
    (tmp_path / "broken").touch()
    assert project.ablate(*flags).status == 3
    assert refusal(project, *paths)[:2] == (2, "missing-shard")


def test_the_cache_does_not_answer_for_a_machine(project, tmp_path):
    (tmp_path / "audit.log").touch()
    body = f"[[ $text != *2 || -e '{tmp_path}/audit.log' ]] || exit 0\n"
    project.shell_command(body + "if [[ $text == *alpha* ]]; then echo alpha; fi\n")
    project.cases(flag=["alpha 1", "alpha 2"])
    shards(project, 2, folder=tmp_path)
    (tmp_path / "audit.log").unlink()
    project.run("ablate", "--shard", "1/2")
    assert refusal(project)[:2] == (3, "machines-differ")
