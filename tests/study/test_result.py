"""The whole method through the real command, against a server; and the report as a text."""

import json
import random
import re
import shutil
import threading
from collections import Counter

import pytest
from markdown_it import MarkdownIt
from projects import Project
from servers import Server
from studies import Lab, reply_to, write_project
from study_scores import Report, answers, command, markdown, playing, score

HOSTILE = "<script>x</script> [a](http://a.example) | **b** `c`\n````\n# Heading\n\x1b[2J [red]d[/red] \u202e"


def planted(control, volume, conflict):
    """A model that knows its cell only by what it reads. Each prompt has its own stream of chance."""
    asked, lock = Counter(), threading.Lock()

    def script(request):
        with lock:
            asked[request.text] += 1
            rng = random.Random(f"{asked[request.text]} {request.text}")
        rate = conflict if "casual, never formal" in request.text else volume
        rate = rate if "Juniper" in request.text else control
        return reply_to(request.text, lambda: rng.random() < rate)

    return script


def studied(project, script, **keys):
    with Server(script) as server:
        write_project(project).write("rulerent.toml", f"[prose]\n{server.config()}")
        assert project.run("study", "new", "study").status == 0
        design = project.root / "study/study.toml"
        for key, value in keys.items():
            line = f"{key} = {json.dumps(value)}"
            design.write_text(re.sub(rf"(?m)^{key} *= .*", line, design.read_text(), count=1))
        assert project.run("study", "register", "study").status == 0
        assert project.run("study", "run", "study", "--yes").status == 0
    return Report(project.run("study", "score", "study", "--json").json)


@pytest.mark.parametrize(
    ("rates", "found"),
    [((0.95, 0.3, 0.3), ["H1"]), ((0.9, 0.9, 0.25), ["H2"]), ((0.7, 0.7, 0.7), [])],
    ids=["volume", "conflict", "null"],
)
def test_the_default_design_finds_what_is_planted_and_no_more(project, rates, found):
    report = studied(project, planted(*rates))
    resolved = {each["name"]: each["verdict"] for each in report["hypotheses"] if not each["reason"]}
    assert resolved == dict.fromkeys(found, "supported")


@pytest.mark.parametrize(
    ("rates", "found"),
    [((1, 0, 0), ["H1"]), ((1, 1, 0), ["H2"]), ((1, 1, 1), [])],
    ids=["volume", "conflict", "null"],
)
def test_the_spread_rule_finds_a_steady_effect_and_no_more(project, rates, found):
    report = studied(project, planted(*rates), rule="spread", rounds=3)
    resolved = {each["name"]: each["verdict"] for each in report["hypotheses"] if not each["reason"]}
    assert resolved == dict.fromkeys(found, "supported")


def test_a_stranger_gets_the_same_report_from_the_folder_alone(project, monkeypatch, tmp_path):
    lab = Lab(project, monkeypatch).new().set(rounds=3, ask="together").register()
    lab.run(playing(volume=[2, 3, "No."]))
    ours = score(lab)
    stranger = Project(tmp_path / "elsewhere")
    shutil.copytree(lab.folder, stranger.root / "study", ignore=shutil.ignore_patterns("REPORT.md"))
    assert stranger.run("study", "score", "study", "--json").json == ours
    assert (stranger.root / "study/REPORT.md").read_text() == markdown(lab)


def test_the_report_carries_its_date_versions_model_and_limitations(project, monkeypatch):
    lab = Lab(project, monkeypatch).new().set(rounds=2).register()
    lab.run()
    report = score(lab)
    facts = "2026-01-02", report["dates"][1][:10], report["release"], report["hash"][:12], "command:cat"
    for text in (command(lab).stdout, markdown(lab)):
        assert all(fact in text for fact in (*facts, "The contradictions are about style"))


def test_what_people_and_models_wrote_stays_text(project, monkeypatch):
    lab = Lab(project, monkeypatch).new().set(rounds=2, ask="together", title=HOSTILE, claim=HOSTILE)
    lab.register().run(playing(control=[HOSTILE, answers(add="")]))
    lab.set(seed=7).amend(HOSTILE)
    shown = command(lab).stdout
    html = MarkdownIt().enable("table").render(markdown(lab))
    assert "[red]d[/red]" in shown
    assert not re.search("[\x1b\u202e]", shown + html)
    assert not re.search("<script|<a |<strong>b|<code>c|>Heading", html)
    assert "&lt;script&gt;" in html
    assert "<td>control</td>" in html


def test_a_report_that_cannot_be_written_is_still_shown(project, monkeypatch):
    lab = Lab(project, monkeypatch).new().set(rounds=2).register()
    lab.run()
    (lab.folder / "REPORT.md").mkdir()
    run = command(lab, "--json")
    assert (run.status, run.json["report"]) == (0, None)
    assert "could not be written" in run.stderr
