"""What a report holds: current verdicts at their places, and nothing that is out of date."""

import codecs
import shutil

import pytest
from reported import measured_policy, measured_prose, replace_in
from studies import Lab
from study_scores import playing

import rulerent
from rulerent.core.errors import InputError
from rulerent.experiments.overview import overview
from rulerent.reports.html import html_report
from rulerent.reports.markdown_report import markdown_report
from rulerent.reports.overview_words import label


def labels(project):
    return {entry.id: label(entry) for entry in overview(project.root).entries}


def marked(listing):
    return [(line.number, *piece) for line in listing.lines for piece in line.pieces if piece.rule]


def test_rules_that_share_a_line_have_their_own_verdicts(project):
    result = overview(measured_policy(project).root)
    assert marked(result.listings[0]) == [
        (4, "'rm -rf'", "rm-rf"),
        (4, "'sudo'", "sudo"),
        (4, "'mkfs'", "mkfs"),
    ]
    assert [entry.status for entry in result.entries] == ["load-bearing", "broken", "unmeasured"]
    assert [one.given for one in result.entries[0].receipt.exhibits] == ["rm -rf /"]


def test_a_new_rule_has_no_verdict_and_the_others_are_marked_older(project):
    replace_in(measured_policy(project).root / "guard.py", "'mkfs'", "'mkfs', 'shred'")
    found = labels(project)
    assert (found["shred"], found["rm-rf"]) == ("not measured", "load-bearing, under an older policy")


def test_a_change_of_indentation_marks_the_verdicts_older(project):
    replace_in(measured_policy(project).root / "guard.py", "    sys.exit", "      sys.exit")
    assert labels(project)["rm-rf"] == "load-bearing, under an older policy"


def test_an_edited_rule_keeps_neither_verdict_nor_evidence(project):
    replace_in(measured_policy(project).root / "guard.py", "'rm -rf'", "'rm  -rf'")
    result = overview(project.root)
    assert (result.entries[0].status, result.entries[0].receipt) == ("expired", None)
    assert result.summary["load-bearing"] == 0
    assert "rm -rf /" not in html_report(result)


def test_a_prose_verdict_expires_with_its_probe_or_its_model(project):
    planted = measured_prose(project, "vital", "vital")
    first, second = planted.id("alder"), planted.id("birch")
    replace_in(project.root / "probes.toml", "call the alder one", "name the alder one")
    assert labels(project) == {first: "expired", second: "load-bearing"}
    replace_in(project.root / "AGENTS.md", "# Builds", "# Releases")
    assert labels(project)[second] == "load-bearing, under an older pile"
    replace_in(project.root / "rulerent.toml", "openai:", "openai:other-")
    assert labels(project)[second] == "expired"
    assert "Effect sizes" not in markdown_report(overview(project.root))


def test_one_id_in_two_policies_is_two_rules(project):
    measured_policy(project).cases("other.jsonl", flag=["mkfs /dev/x"], ok=["ls"])
    project.policy("other", files=["guard.py"], run="python3 -S guard.py", corpus=["other.jsonl"])
    rulerent.ablate(project.root, policy="other")
    found = {(entry.policy, entry.id): entry.status for entry in overview(project.root).entries}
    assert (found["guard", "mkfs"], found["other", "mkfs"]) == ("unmeasured", "load-bearing")


def test_it_needs_no_set_up_and_writes_nothing(project):
    project.write("CLAUDE.md", "# Notes\n\n- Use pnpm.\n\n@docs/missing.md\n")
    before = project.snapshot()
    result = overview(project.root)
    assert [entry.status for entry in result.entries] == ["not-measured"]
    found = [(line.number, one.code) for line in result.listings[0].lines for one in line.findings]
    assert found == [(5, "import-broken")]
    assert project.snapshot() == before


def test_it_runs_no_policy(project):
    project.deny_list("rm", then=f"open({str(project.root / 'ran')!r}, 'w')").cases(flag=["rm"], ok=["ls"])
    assert labels(project) == {"rm": "not measured"}
    assert not (project.root / "ran").exists()


def test_sentences_of_one_line_are_marked_apart(project):
    (project.root / "AGENTS.md").write_bytes("\ufeffUse café mode. Be brief. Be brief.\r\n".encode())
    project.write("rulerent.toml", '[prose]\nsplit = "sentence"\n')
    assert marked(overview(project.root).listings[0]) == [
        (1, "Use café mode.", "use-café-mode"),
        (1, "Be brief.", "be-brief"),
        (1, "Be brief.", "be-brief~2"),
    ]


@pytest.mark.parametrize(
    "content",
    [
        codecs.BOM_UTF8 + "# é€\r\nrm -rf\r\n".encode(),
        "# é€\r\nrm -rf\r\n".encode("utf-16"),
        b"# \xe9\xe9\xe9\nrm -rf",
    ],
    ids=["bom", "utf-16", "latin-1"],
)
def test_a_mark_sits_on_its_rule_in_any_encoding(project, content):
    (project.root / "deny.txt").write_bytes(content)
    project.cases(flag=["rm -rf"]).policy(kind="command", files=["deny.txt"], run="grep -f deny.txt")
    assert marked(overview(project.root).listings[0]) == [(2, "rm -rf", "rm-rf")]


def test_lines_far_from_any_rule_are_left_out(project):
    project.deny_list("rm", then="x = 1\n" * 30).cases(flag=["rm"])
    (listing,) = overview(project.root).listings
    assert ([line.number for line in listing.lines], listing.length) == ([1, 2, 3, 4, 5, 6, 7], 37)


def test_a_policy_that_cannot_be_read_is_said_to_be_missing(project):
    measured_policy(project).policy("gone", files=["gone.py"], run="python3 gone.py")
    result = overview(project.root)
    assert len(result.entries) == 3
    assert result.omissions[0].startswith("Policy gone is left out")
    assert str(project.root) not in result.omissions[0]


def test_an_empty_folder_gives_no_report(project):
    with pytest.raises(InputError) as raised:
        overview(project.root)
    assert raised.value.slug == "no-agent-config"


def test_a_wobbling_cell_has_no_mean_and_the_study_is_not_written_to(project, monkeypatch):
    Lab(project, monkeypatch).new().set(rounds=5, rule="spread").register().run(playing(volume=[1, 5]))
    before = project.snapshot()
    result = overview(project.root)
    assert "| volume | wobble |" in markdown_report(result)
    assert "| control | 100.0% |" in markdown_report(result)
    assert "<b>wobble</b>" in html_report(result)
    assert project.snapshot() == before


def test_a_study_that_cannot_be_scored_says_why(project, monkeypatch):
    lab = Lab(project, monkeypatch).new()
    assert "not registered" in overview(project.root).studies[0].problem
    lab.set(rounds=3, rule="spread").register()
    assert "no replies" in html_report(overview(project.root))
    lab.run()
    lab.set(rounds=4)
    (study,) = overview(project.root).studies
    assert study.result is None
    assert "changed since it was locked" in study.problem


def test_a_fresh_clone_has_the_prose_verdicts_of_the_lock(project):
    planted = measured_prose(project, "vital", "default", "unprobed")
    vital, default, unprobed = map(planted.id, planted.truths)
    rulerent.gate(project.root, record=True)
    assert "rulerent.lock" not in html_report(overview(project.root))
    shutil.rmtree(project.root / ".rulerent")
    expected = {vital: "load-bearing", default: "unmeasured (model-default)", unprobed: "not measured"}
    assert labels(project) == expected
    page = html_report(overview(project.root))
    assert "from rulerent.lock" in page and "Passes: " in page and "under 0 points" not in page

    replace_in(project.root / "probes.toml", "the alder one", "this one")
    assert labels(project)[vital] == "expired"
    replace_in(project.root / "AGENTS.md", planted.text("cedar"), "Be kind.")
    assert labels(project)[default] == "unmeasured (model-default), under an older pile"

    project.write("rulerent.lock", "format = ")
    result = overview(project.root)
    assert "rulerent.lock: it cannot be read" in result.omissions[0] and not any(
        e.receipt for e in result.entries
    )
