"""Replies that were gathered elsewhere."""

import json
import os
from pathlib import Path

import pytest
from studies import Lab, reply_to
from study_scores import answers, command, markdown, score

from rulerent.models.messages import messages_of

CELLS = ("control", "volume", "conflict", "no-pile")
ROWS = [{"cell": cell, "round": number, "text": answers(4)} for cell in CELLS for number in (1, 2)]


@pytest.fixture
def lab(project, monkeypatch):
    return Lab(project, monkeypatch).new().set(rounds=2, ask="together")


def jsonl(lab, rows, encoding="utf-8"):
    (lab.root / "in.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows), encoding=encoding)
    return "in.jsonl"


def refusal(lab, path):
    before = lab.replies()
    run = command(lab, "--json", "--import", path)
    assert run.status == 2
    assert lab.replies() == before
    return run.json["error"]["message"]


def handed_out(lab):
    assert command(lab, "--prompts", "out").status == 0
    rows = [json.loads(line) for line in (lab.root / "out/calls.jsonl").read_text().splitlines()]
    return [(row, (lab.root / "out" / row["user_file"]).read_text()) for row in rows]


@pytest.mark.parametrize("ask", ["together", "one-by-one"])
@pytest.mark.parametrize("form", ["lines", "files"])
def test_a_stranger_can_gather_from_the_written_prompts(lab, ask, form):
    calls = handed_out(lab.set(ask=ask).register())
    for row, prompt in calls:
        lab.project.write(f"files/{row['reply_file']}", reply_to(prompt))
    lines = jsonl(lab, [row | {"text": reply_to(prompt)} for row, prompt in calls])
    report = score(lab, "--import", lines if form == "lines" else "files")
    assert report["complete"]
    assert [report.adherence(cell)["mean"] for cell in CELLS] == [100, 100, 100, 0]
    assert sum(report["imported"].values()) == len(calls)
    assert f"Imported: {len(calls)} from" in markdown(lab)


def test_the_written_prompts_are_those_that_a_run_sends(lab):
    calls = handed_out(lab.set(channel="system").register())
    lab.run()
    sent = [messages_of(request, "user") for request in lab.model.requests]
    systems = [row["system_file"] and (lab.root / "out" / row["system_file"]).read_text() for row, _ in calls]
    assert [prompt for _, prompt in calls] == [each.user_text for each in sent]
    assert systems == [each.system_text or None for each in sent]
    assert command(lab, "--json", "--prompts", "out").slug == (2, "exists")


@pytest.mark.parametrize("name", ["no-pile-2.txt", "no-pile/round-02.md", "No-Pile_r2.TXT", "no-pile/2.txt"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_is_placed_by_its_name(lab, name, encoding):
    lab.register().project.write(f"files/{name}", "").write_text(answers(4), encoding, newline="\r\n")
    lab.project.write("files/.DS_Store", "\0")
    assert score(lab, "--import", "files").adherence("no-pile")["rounds"] == [None, 80]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ({"cell": "contol"}, "no cell 'contol'"),
        ({"round": 3}, "no round 3"),
        ({"round": 0}, "no round 0"),
        ({"round": 1.5}, "Expected `int`"),
        ({"text": None}, "Expected `str`"),
        ({"cutoff": True}, "Did you mean `cut_off`?"),
        ({"probe": "add"}, "all probes in one call"),
        ({"prompt": "abc"}, "not the hash"),
        ({}, "a second reply"),
    ],
)
def test_one_bad_line_keeps_all_out(lab, row, cause):
    message = refusal(lab.register(), jsonl(lab, [*ROWS, ROWS[0] | row]))
    assert "in.jsonl:9" in message
    assert cause in message


@pytest.mark.parametrize("name", ["notes.txt", "control-9.txt", "control-2.pdf", "control-01.txt"])
def test_one_bad_file_keeps_all_out(lab, name):
    for each in ("control-1.txt", name):
        lab.project.write(f"files/{each}", answers())
    assert "Nothing was imported" in refusal(lab.register(), "files")


def test_what_is_no_text_file_is_refused(lab):
    lab.register()
    (lab.root / "files").mkdir()
    assert "holds no reply" in refusal(lab, "files")
    assert "no such file" in refusal(lab, "nowhere")
    path = lab.root / "files/control-1.txt"
    for make in (
        os.mkfifo,
        Path.touch,
        lambda at: at.symlink_to(at),
        lambda at: at.write_bytes(bytes(range(256))),
    ):
        make(path)
        assert "control-1.txt" in refusal(lab, "files")
        path.unlink()


def test_a_key_of_the_gatherers_own_gets_a_warning(lab):
    run = command(lab.register(), "--import", jsonl(lab, [row | {"latency": 2} for row in ROWS]))
    assert run.status == 0
    assert "`latency` is not read" in run.stderr


def test_a_reply_is_never_replaced(lab):
    first = score(lab.register(), "--import", jsonl(lab, ROWS[:3]))
    assert score(lab, "--import", "in.jsonl") == first
    assert "none is replaced" in refusal(lab, jsonl(lab, [*ROWS[1:], ROWS[0] | {"text": answers(5)}]))


def test_after_a_changed_prompt_a_reply_must_say_which_it_answers(lab):
    lab.register().set(wrapper="Be brief, and use no tools.").amend()
    assert "could answer either" in refusal(lab, jsonl(lab, ROWS))
    old = lab.open().versions[0].prompts
    report = score(lab, "--import", jsonl(lab, [row | {"prompt": old[row["cell"]][0]} for row in ROWS]))
    assert (report["earlier"][0]["replies"], report["replies"]) == (8, 0)
    for row, _ in handed_out(lab):
        lab.project.write(f"files/{row['reply_file']}", answers())
    assert score(lab, "--import", "files")["complete"]


def test_a_cell_of_another_origin_than_the_rest_gets_a_warning(lab):
    score(lab.register(), "--import", jsonl(lab, ROWS[:2]))
    lab.run()
    assert "Some cells were imported and others run here" in score(lab)["warnings"][0]


def test_a_changed_study_takes_no_import(lab):
    lab.register().set(rounds=3)
    assert command(lab, "--json", "--import", jsonl(lab, ROWS)).slug == (2, "study-changed")
    assert not (lab.folder / "replies").exists()


def test_the_id_of_a_probe_leads_no_file_out_of_its_folder(lab):
    calls = handed_out(lab.set(ask="one-by-one").edit('"add"', '"a/../../b@c"').register())
    assert not list(lab.root.glob("*.txt"))
    for row, prompt in calls:
        lab.project.write(f"files/{row['reply_file']}", reply_to(prompt))
    assert score(lab, "--import", "files")["complete"]
