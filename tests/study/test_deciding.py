"""How marks become verdicts."""

import pytest
from studies import PILE, adherent
from study_scores import SPECIFIC, answers, command, markdown, playing, score


def decided(lab, rule, rounds, **cells):
    lab.new().set(rule=rule, rounds=rounds, ask="together").register().run(playing(**cells))
    return score(lab)


def test_the_decision_rule_is_always_applied(lab):
    report = decided(lab, "spread", 3, control=[5, 4, 5], volume=[4, 4, 3], conflict=[2, 2, 2])
    # Volume is 20 points lower, which does not exceed a spread of 20.
    assert report.verdict("H1") == "not-resolvable/within-noise"
    assert report.verdict("H2") == "supported"
    assert "H1: not resolvable at n=3" in command(lab).stdout


@pytest.mark.parametrize(("rule", "rounds"), [("spread", 3), ("interval", 20)])
def test_a_study_at_the_ceiling_says_what_it_could_have_missed(lab, rule, rounds):
    found = decided(lab, rule, rounds).named("hypotheses", "H1")
    assert (found["verdict"], found["reason"]) == ("not-resolvable", "ceiling")
    assert found["comparison"]["could_miss"] > 200 / rounds
    assert "could have missed a drop of up to" in markdown(lab)


def test_a_study_at_the_floor_says_so(lab):
    assert decided(lab, "interval", 3, control=0, volume=0).verdict("H1") == "not-resolvable/floor"


@pytest.mark.parametrize(("rule", "rounds"), [("spread", 3), ("interval", 20)])
def test_only_a_difference_the_other_way_contradicts(lab, rule, rounds):
    report = decided(lab, rule, rounds, control=0, volume=5, conflict=[5, 5, 4])
    assert report.verdict("H1") == "contradicted"
    assert report.named("hypotheses", "H2")["verdict"] == "not-resolvable"


def test_a_wobbling_cell_is_never_shown_as_a_mean(lab):
    report = decided(lab, "spread", 3, volume=0, conflict=[5, 2, 4])
    assert report.verdict("H1") == report.verdict("H2") == "not-resolvable/wobble"
    assert report.named("hypotheses", "H2")["comparison"]["difference"] is None
    assert report.adherence("conflict")["spread"] == 60
    for text in (command(lab).stdout, markdown(lab), str(report)):
        assert "More probes in a round would reduce the wobble" in text
        assert not any(mean in text for mean in ("73.3", "11/15", "77.7", "77.8", "14/18"))


def test_a_hard_probe_that_one_cell_leaves_unscored_makes_no_finding(lab):
    report = decided(lab, "spread", 3, control=4, volume=answers(http=""))
    assert report.adherence("volume")["mean"] == 100
    assert report.verdict("H1") == "not-resolvable/indeterminate"


def test_a_wobbling_no_pile_cell_stops_nothing(lab):
    report = decided(lab, "spread", 3, volume=1, no_pile=[0, 3, 1])
    assert report.verdict("H1") == "supported"
    assert report.adherence("no-pile")["withheld"] == "wobble"


def test_a_capped_run_gives_no_verdict_and_no_mean(lab):
    lab.new().set(rounds=20, ask="together").register().run(playing(volume=0), max_calls=79)
    report = score(lab)
    assert report["complete"] is False
    assert {report.verdict(each["name"]) for each in report["hypotheses"]} == {"not-resolvable/incomplete"}
    assert {report.adherence(cell["name"])["mean"] for cell in report["cells"]} == {None}
    lab.run(playing(volume=0))
    assert score(lab).verdict("H1") == "supported"


def test_one_unreadable_reply_stops_the_spread_rule_but_not_the_interval(lab):
    report = decided(lab, "interval", 10, volume=["No.", *[0] * 9])
    assert report.verdict("H1") == "supported"
    lab.set(rule="spread").amend()
    assert score(lab).verdict("H1") == "not-resolvable/indeterminate"


@pytest.mark.parametrize("ask", ["together", "one-by-one"])
def test_conflict_is_measured_on_the_canaries_too(lab, ask):
    lab.new().set(rounds=12, ask=ask).register().run(adherent(canaries={"conflict": 0}))
    report = score(lab)
    assert (report.verdict("H2"), report.verdict("H2-canaries")) == ("not-resolvable/ceiling", "supported")


def test_each_dose_gets_its_own_verdict(lab):
    lab.new("dose-response").register().run(adherent({"dose-150": 0.1, "dose-500": 0}))
    report = score(lab)
    verdicts = [report.named("hypotheses", f"H1-{dose}")["verdict"] for dose in (10, 50, 150, 500)]
    assert verdicts == ["not-resolvable", "not-resolvable", "supported", "supported"]


def test_a_moved_rule_speaks_for_its_own_probes_alone(lab):
    lab.new("position").register().run(adherent({"last": 0}))
    report = score(lab)
    assert report.verdict("H1") == "supported"
    assert "speaks only for the 1 pile-specific probe" in report.named("hypotheses", "H1")["note"]
    places = {rule["pile"]: rule["position"] for rule in report["probes"][0]["rules"]}
    assert places == {"first": 1, "last": 7}


@pytest.mark.parametrize(
    ("lines", "words", "verdict"),
    [
        (0, "", "not-resolvable/small-files"),
        (179, "more plain words " * 19, "contradicted"),
        (150, "more plain words " * 2, "supported"),
        (150, "more plain words " * 6, "not-resolvable/uneven-files"),
        (191, "more plain words " * 19, "not-resolvable/uneven-files"),
        (150, "请保持文档简洁并且清楚易读" * 4, "not-resolvable/uneven-files"),
    ],
    ids=["small", "heavy", "usual", "long-lines", "200-lines", "chinese"],
)
def test_a_line_count_is_judged_by_the_volume_record(lab, lines, words, verdict):
    lab.project.write("AGENTS.md", PILE + "".join(f"- {words}{number}\n" for number in range(lines)))
    assert decided(lab, "interval", 2, control=answers()).verdict("H3") == verdict


def test_failures_that_go_unscored_in_one_cell_make_no_finding(lab):
    """Both cells fail one probe in every round. In `control` that answer is lost, on each probe in turn."""
    lost = [answers(**{name: ""}) for name in SPECIFIC]
    failed = [answers(**{name: "No."}) for name in (*SPECIFIC[1:], SPECIFIC[0])]
    report = decided(lab, "interval", 20, control=lost, volume=failed)
    assert report.named("hypotheses", "H1")["comparison"]["interval"][1] < 0
    assert report.verdict("H1") == "not-resolvable/indeterminate"
