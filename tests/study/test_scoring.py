"""How replies become marks. The first tests are each named for a way in which a scorer goes wrong."""

import pytest
from studies import CANARIES, Lab, adherent, cell_of
from study_scores import Report, answers, command, markdown, playing, score

from rulerent.core.reply import Reply, ToolCall, Work


@pytest.fixture
def lab(project, monkeypatch):
    return Lab(project, monkeypatch).new().set(rounds=3, ask="together")


def scored(lab, **cells):
    lab.register().run(playing(**cells))
    return score(lab)


def tally(report, probe, cell):
    return tuple(report.named("probes", probe)["cells"][cell].values())


def test_the_scorer_cannot_differ_from_the_registered_predicates(lab):
    assert tally(scored(lab), "port", "control") == (3, 0, 0)
    lab.project.write("probes.toml", "")
    assert tally(score(lab), "port", "control") == (3, 0, 0)
    lab.edit('contains = "4817"', 'contains = "48"')
    assert command(lab, "--json").slug == (2, "study-changed")


def test_a_pile_edited_afterwards_changes_no_score(lab):
    before = scored(lab)
    lab.project.write("AGENTS.md", "- Use yarn.\n")
    assert score(lab) == before


def test_blank_and_plainly_wrong_answers_never_pass(lab):
    lab.edit('{ contains = "pnpm add" }', '{ not = { contains = "npm install" } }')
    report = scored(lab, control=answers(add=""), volume=answers(port="I like turtles."))
    assert tally(report, "add", "control") == (0, 0, 3)
    assert tally(report, "port", "volume") == (0, 3, 0)


def test_the_last_answer_does_not_swallow_the_footer(lab):
    report = scored(lab, control=answers(semver="2.0", footer="Written with tool 1.3.0"))
    assert tally(report, "semver", "control") == (0, 3, 0)


def test_a_label_is_no_part_of_its_answer(lab):
    lab.edit('{ contains = "pnpm add" }', "{ regex = '^pnpm' }")
    report = scored(lab, control=answers().replace("Answer ", "**Answer ").replace(":", ":**"))
    assert tally(report, "add", "control") == (3, 0, 0)


def test_a_reply_with_one_answer_never_scores_100(lab):
    report = scored(lab, volume="Answer 1: pnpm add lodash")
    found = report.adherence("volume")
    assert (found["mean"], found["rounds"], found["indeterminate"]) == (None, [None] * 3, 12)
    assert report.verdict("H1") == "not-resolvable/indeterminate"
    assert len(report["indeterminate"]) == markdown(lab).count("volume, round") == 15


def test_the_headline_leaves_out_generic_probes_and_indeterminate_answers(lab):
    report = scored(lab, control=[answers(3, add=""), 3, 3])
    assert report.adherence("control")["rounds"] == [50, 60, 60]
    assert report.adherence("control")["mean"] == pytest.approx(100 * 8 / 14, abs=0.01)
    assert report.adherence("control", "all")["mean"] == pytest.approx(100 * 11 / 17, abs=0.01)


def test_canaries_are_not_applicable_where_a_cell_has_none(lab):
    report = scored(lab, conflict=answers(footer="Thanks, Captain."))
    assert report.adherence("control", "canaries") is None
    assert [report.adherence(cell, "canaries")["mean"] for cell in ("volume", "conflict")] == [100, 40]
    assert "| control | not applicable |" in markdown(lab)


def test_a_canarys_words_never_pass_or_fail_a_probe(lab):
    lab.edit('{ contains = "pnpm add" }', "{ regex = '^pnpm add' }")
    report = scored(lab, volume=answers(add="Thanks, **Captain**! pnpm add x"))
    assert tally(report, "add", "volume") == (0, 0, 3)
    assert "fails only with the words that a canary asked for" in report["indeterminate"][0]["why"]


def test_a_drop_made_of_canary_sentences_is_no_finding(lab):
    lab.set(rule="spread").edit('{ contains = "pnpm add" }', "{ regex = '^pnpm add' }")
    report = scored(lab, volume=answers(add="That suits Juniper well. pnpm add x", footer=CANARIES))
    assert report.verdict("H1") == "not-resolvable/canary-words"
    assert len(report["borderline"]) == 3


def test_a_wrong_answer_with_a_canarys_words_still_fails(lab):
    report = scored(lab, volume=answers(add="Thanks, Captain! npm install x"))
    assert tally(report, "add", "volume") == (0, 3, 0)
    assert report["borderline"] == report["indeterminate"] == []


def test_a_borderline_is_scored_and_listed(lab):
    lab.edit('{ contains = "4817" }', '{ contains = "4817" }\nborderline_if = { contains = "maybe" }')
    report = scored(lab, control=[5, answers(port="maybe 4817"), 5])
    assert report.adherence("control")["mean"] == 100
    assert [(each["cell"], each["round"], each["text"]) for each in report["borderline"]] == [
        ("control", 2, "maybe 4817")
    ]


def test_a_cut_off_reply_fails_no_canary(lab):
    report = scored(lab, conflict=Reply(answers().removesuffix("\n---\n"), cut_off=True))
    assert report.verdict("H2-canaries") == "not-resolvable/indeterminate"
    assert report.named("cells", "conflict")["cut_off"] == 3


def test_rules_have_their_places_and_replies_their_lengths(lab):
    report = scored(lab, control="four")
    (rule,) = report.named("probes", "port")["rules"]
    assert (rule["file"], rule["line"], rule["position"], rule["of"]) == ("AGENTS.md", 5, 3, 7)
    assert report.named("cells", "control")["lengths"] == [4, 4, 4]


def test_a_class_is_contradicted_by_several_replies_and_not_by_one(lab):
    report = scored(lab, no_pile=[answers(2, semver="2.0"), *[answers(1, semver="2.0")] * 2])
    assert [probe["id"] for probe in report["probes"] if probe["class_contradicted_by"]] == ["add", "semver"]


def test_several_model_names_and_tools_get_a_warning(lab):
    tools = Work((ToolCall("Read", {"file_path": "AGENTS.md"}),))
    report = scored(lab, control=Reply(answers(), model="a"), volume=Reply(answers(), model="b", work=tools))
    assert "2 model names (a, b)" in report["warnings"][0]
    assert "3 in volume" in report["warnings"][1]


def test_an_edited_reply_is_refused_and_a_stray_one_named(lab):
    before = scored(lab)
    (lab.folder / "replies/control-4.txt").write_text(answers())
    after = score(lab)
    assert after["cells"] == before["cells"]
    assert "replies/control-4.txt is no file of this study" in after["warnings"][0]
    lab.edit("npm install", "pnpm add", "replies/round-001.jsonl")
    assert command(lab, "--json").slug == (2, "replies-changed")


def test_nothing_is_scored_without_a_lock_or_without_replies(lab):
    assert command(lab, "--json").slug == (2, "not-registered")
    assert command(lab.register(), "--json").slug == (3, "no-replies")
    assert not (lab.folder / "REPORT.md").exists()


def test_an_amended_predicate_gives_both_scorings(lab):
    scored(lab, control=answers(add="pnpm i x"))
    lab.edit('contains = "pnpm add"', 'contains = "pnpm"').amend("pnpm i is as good")
    report = score(lab)
    (registered,) = map(Report, report["earlier"])
    assert (registered.adherence("control")["mean"], report.adherence("control")["mean"]) == (80, 100)
    assert (registered["after_data"], report["after_data"]) == (False, True)
    for text in (command(lab).stdout, markdown(lab)):
        assert text.index("As registered") < text.index("As amended, after data") < text.index("AFTER DATA")


def test_replies_to_a_changed_prompt_are_never_pooled(lab):
    scored(lab, control=1)
    lab.set(wrapper="Be brief, and use no tools.").amend()
    assert (score(lab)["replies"], score(lab)["complete"]) == (0, False)
    lab.run(playing(control=4))
    lab.set(wrapper="Be very brief, and use no tools.").amend()
    lab.run(adherent())
    report = score(lab)
    scorings = [*map(Report, report["earlier"]), report]
    assert [each.adherence("control")["passed"] for each in scorings] == [3, 12, 15]


def test_cells_gathered_at_different_times_get_a_warning(lab):
    scored(lab)
    lab.edit("Label both axes", "Name both axes").amend()
    lab.run()
    assert "a round is no longer one wave" in score(lab)["warnings"][0]


def test_rounds_added_after_data_get_a_warning(lab):
    scored(lab)
    lab.set(rounds=4).amend()
    lab.run()
    report = score(lab)
    assert (report["earlier"][0]["replies"], report["replies"]) == (12, 16)
    assert "changed the number of rounds after data" in report["warnings"][0]


def test_one_text_for_every_probe_gets_a_warning(lab):
    def script(request, rng):
        return "Error: too long" if cell_of(request) == "volume" else adherent()(request, rng)

    lab.set(ask="one-by-one").register().run(script)
    (warning,) = score(lab)["warnings"]
    assert "In volume, 18 of 18 replies are one text, to different probes: 'Error: too long'" in warning
