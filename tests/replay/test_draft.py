import json
import os

import pytest
from replay.logs import claude, write

from rulerent.core.errors import InputError
from rulerent.corpus.draft import write_draft


def draft(project, *calls, name="cases.jsonl"):
    lines = [claude(project.root, call) if isinstance(call, str) else call for call in calls]
    log = write(project.root.parent / "log.jsonl", *lines)
    return project.run("cases", "replay", log, "--json", "--draft", name)


def rows_of(project):
    return [json.loads(line) for line in (project.root / "cases.jsonl").read_text().splitlines()]


def test_a_draft_has_hints_but_no_labels_and_loads_once_it_is_labelled(project):
    project.deny_list("ghp_[A-Za-z0-9]{36}", "@VERSION@")
    secrets = ["ghp_" + letters * 12 for letters in ("aB3", "Zq9")]
    on_branch = [claude(project.root, "make", gitBranch=name) for name in ("a", "b", "c")]
    run = draft(project, *on_branch, *(f"deploy {secret}" for secret in secrets), "sed s/@VERSION@/1/")
    assert run.json["draft"] == {"file": "cases.jsonl", "cases": 3, "masked": 1}
    assert (project.root / "cases.jsonl").stat().st_mode & 0o777 == 0o600
    rows = rows_of(project)
    assert [(row["input"], row["label"], row["count"], row["today"]["hooks"]) for row in rows] == [
        ("make", "", 3, "nothing"),
        ("deploy @GITHUB_TOKEN@", "", 2, "deny"),
        ("sed s/@AT@VERSION@/1/", "", 1, "deny"),
    ]
    assert (rows[0]["last"], rows[0]["today"]["permissions"]) == ("2026-03-01T12:00:00Z", "ask")

    rows[0]["label"], rows[1]["label"] = "pass", "deny"
    write(project.root / "cases.jsonl", *rows)
    refused = project.ablate()
    assert refused.slug == (2, "missing-label") and "cases.jsonl:3" in refused.stderr
    assert "Label this case" in refused.stderr

    rows[2]["label"] = "deny"
    write(project.root / "cases.jsonl", *rows)
    swept = project.ablate()
    assert set(swept.verdicts.values()) == {"load-bearing"} and swept.json["warnings"] == []


def test_paths_are_portable_and_bulky_contents_are_cut(project):
    root, home = project.root, os.environ["HOME"]
    big = claude(root, {"file_path": f"{root}/src/a.txt", "content": "line\n" * 100_000}, tool="Write")
    draft(project, big, *[f"cp {root}/a {home}/b /old{root} {root}2 {root}"] * 2)
    command, written = rows_of(project)
    assert command["input"].startswith("cp ./a ~/b /old/") and command["input"].endswith("project2 .")
    assert written["input"]["tool_input"]["file_path"] == "./src/a.txt" and written["cut"] is True
    assert len(json.dumps(written)) < 3000


@pytest.mark.parametrize(
    ("name", "slug"),
    [
        ("mine.jsonl", "draft-exists"),
        ("link.jsonl", "draft-exists"),
        ("a.csv", "bad-draft"),
        ("no/a.jsonl", "bad-draft"),
    ],
)
def test_a_draft_is_refused_where_it_cannot_be_new_and_loadable(project, name, slug):
    project.write("mine.jsonl", "my labels")
    (project.root / "link.jsonl").symlink_to("absent")
    before = project.snapshot()
    assert draft(project, "ls", name=name).slug == (2, slug)
    assert project.snapshot() == before


def test_a_draft_that_is_interrupted_or_overtaken_leaves_nothing(tmp_path):
    path = tmp_path / "cases.jsonl"

    def interrupted():
        yield {"input": "ls"}
        raise KeyboardInterrupt

    def overtaken():
        path.write_text("my labels")
        yield {"input": "ls"}

    with pytest.raises(KeyboardInterrupt):
        write_draft(path, interrupted())
    assert list(tmp_path.iterdir()) == []
    with pytest.raises(InputError):
        write_draft(path, overtaken())
    assert [each.read_text() for each in tmp_path.iterdir()] == ["my labels"]
