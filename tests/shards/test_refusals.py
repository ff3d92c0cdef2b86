import json
import os
from pathlib import Path

import pytest
from sharding import shards

from rulerent.experiments.shards import plan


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
