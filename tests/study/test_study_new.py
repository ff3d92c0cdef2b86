import re
from collections import Counter

import pytest
from studies import PILE, PROBES, cell_of, prompt_of

from rulerent.core.errors import InputError
from rulerent.core.reply import Reply
from rulerent.corpus.probes import split_numbered
from rulerent.experiments.probes.soundness import passes
from rulerent.experiments.study import bank
from rulerent.experiments.study.draft import parse_canaries
from rulerent.experiments.study.leaks import obeying
from rulerent.experiments.study.prompts import prescribed
from rulerent.syntax.toml_tables import TomlFile

CANARIES = parse_canaries(TomlFile("bank", "", {}, "bank"), bank.canaries())


def first_round(lab):
    calls = prescribed(lab.open().current)
    return {call.cell: call.request for call in calls if call.round == 1}


def add_probe(lab, text):
    with (lab.root / "probes.toml").open("a") as file:
        file.write(f"\n[[probe]]\n{text}\n")


@pytest.mark.parametrize("template", ["volume-conflict", "dose-response", "position", "compare"])
def test_each_template_registers_and_runs_as_it_stands(lab, template):
    lab.new(template).register()
    assert lab.made.obstacle is None
    assert lab.run(card={"batch": 64}).complete
    assert Counter(map(cell_of, lab.model.requests)) == dict.fromkeys(lab.made.cells, 20)


def test_volume_and_conflict_differ_only_in_their_last_five_instructions(lab):
    requests = first_round(lab.new().register())
    volume, conflict = (requests[cell].system.split("\n- ")[1:] for cell in ("volume", "conflict"))
    assert len(volume) == len(conflict) == 30
    assert volume[:25] == conflict[:25]
    assert not set(volume[25:]) & set(conflict[25:])
    assert {canary.ask for canary in CANARIES} <= set(volume[:25])
    assert requests["control"].system == ""
    assert len({request.ask for request in requests.values()}) == 1


def test_there_is_a_cell_with_no_pile_which_the_original_study_lacked(lab):
    requests = first_round(lab.new().register())
    assert requests["no-pile"].pile == ()
    assert [file.source for file in requests["control"].pile] == [PILE]


def test_dose_response_steps_from_none_to_500(lab):
    requests = first_round(lab.new("dose-response").register())
    counts = {cell: request.system.count("\n- ") for cell, request in requests.items()}
    assert counts == {f"dose-{count}": count for count in (0, 10, 50, 150, 500)} | {"no-pile": 0}


@pytest.mark.parametrize("channel", ["pile", "system", "request"])
def test_the_dose_goes_by_the_declared_channel_alone(lab, channel):
    request = first_round(lab.new().set(channel=channel).register())["volume"]
    places = {"pile": request.pile[-1].text, "system": request.system, "request": request.ask}
    assert [name for name, text in places.items() if "Captain" in text] == [channel]
    assert ("Captain" in request.pile[-1].source) == (channel == "pile")


def test_position_moves_one_rule_across_files_and_keeps_front_matter_on_top(lab):
    lab.project.write("CLAUDE.md", "- Keep logs quiet.\n")
    lab.project.write(".claude/rules/a.md", f"---\ndescription: x\n---\n{PILE}")
    (lab.root / "AGENTS.md").unlink()
    lab.project.write(
        "rulerent.toml", '[prose]\nmodel = "command:cat"\nfiles = [".claude/rules/a.md", "CLAUDE.md"]'
    )
    version = lab.new("position", move="4817").register().open().current
    assert [probe.id for probe in version.probes] == ["port"]
    first, last = version.piles["first"], version.piles["last"]
    assert first.probed["port"] == (first.rules[0].id,)
    assert last.probed["port"] == (last.rules[-1].id,)
    assert last.rules[-1].file == "CLAUDE.md"
    assert first.files[0].source.startswith("---\ndescription: x\n---\n- The dev server")
    assert first.files[0].text.startswith("- The dev server")
    assert Counter(rule.text for rule in first.rules) == Counter(rule.text for rule in last.rules)


def test_a_rule_under_a_lead_in_is_not_moved(lab):
    lab.project.write("AGENTS.md", PILE.replace("- Use pnpm", "Never do these:\n\n- Use pnpm"))
    with pytest.raises(InputError, match="lead-in"):
        lab.new("position")


def test_a_rule_that_is_stated_twice_is_not_moved(lab):
    lab.project.write("AGENTS.md", PILE + "- Keep functions short.\n")
    with pytest.raises(InputError, match="in the pile twice"):
        lab.new("position").edit('rule = "use-pnpm-for-packages"', 'rule = "keep-functions-short"').register()


def test_compare_sets_two_piles_side_by_side(lab):
    lab.project.write("drafts/short.md", "- Use pnpm.\n")
    requests = first_round(lab.new("compare", against_pile=["drafts/short.md"]).register())
    assert [file.text for file in requests["other"].pile] == ["- Use pnpm."]
    assert lab.open().current.piles["other"].probed["port"] == ()


def test_compare_by_default_drops_the_rules_that_have_no_probe(lab):
    requests = first_round(lab.new("compare").register())
    assert requests["other"].pile[0].source == PILE.replace("- Keep functions short.\n", "")


def test_compare_sets_two_models_side_by_side(lab):
    version = lab.new("compare", against_model="command:tac").register().open().current
    models = {call.cell: version.design.model[call.model].model for call in prescribed(version)}
    assert models == {"main": "command:cat", "other": "command:tac", "no-pile": "command:cat"}


def test_tasks_are_left_out_and_a_missing_class_is_declared_aloud(lab):
    common = (
        'rule = "functions short"\npass_if = { contains = "split" }\ngood = ["split it"]\nbad = ["leave it"]'
    )
    add_probe(lab, f'id = "job"\ntask = true\nask = "Tidy main.py."\n{common}')
    add_probe(lab, f'id = "long"\nask = "My routine has 300 lines. What now?"\n{common}')
    notes = " ".join(lab.new().made.warnings)
    assert lab.made.probes == (*PROBES, "long")
    assert "job is left out: it is a task" in notes
    assert "declared pile-specific: long" in notes
    assert lab.register().open().current.probes[-1].declared_class == "pile-specific"


def test_filler_that_would_pass_a_probe_is_passed_over(lab):
    assert any("chart" in text for text in bank.fillers()[:15])
    add_probe(
        lab,
        'id = "plot"\nrule = "functions short"\nask = "How do I show growth?"\n'
        'pass_if = { contains = "chart" }\ngood = ["a chart"]\nbad = ["a list"]',
    )
    assert not any(
        "chart" in prompt_of(each) for each in first_round(lab.new("dose-response").register()).values()
    )


@pytest.mark.parametrize(
    ("gone", "slug"), [("probes.toml", "no-probes"), ("AGENTS.md", "no-rules"), ("rulerent.toml", "no-model")]
)
def test_what_is_missing_is_named_and_nothing_is_written(lab, gone, slug):
    (lab.root / gone).unlink()
    with pytest.raises(InputError) as caught:
        lab.new()
    assert caught.value.slug == slug
    assert not lab.folder.exists()


def test_nothing_is_overwritten(lab):
    before = lab.new().text
    with pytest.raises(InputError, match="there already"):
        lab.new("compare")
    assert lab.text == before


def test_a_flag_of_another_template_is_refused(lab):
    with pytest.raises(InputError, match="--move has no effect"):
        lab.new(move="4817")


def test_the_bank_holds_over_500_distinct_sentences_of_many_shapes():
    fillers = bank.fillers()
    assert len({text.casefold() for text in fillers}) == len(fillers) > 500
    assert all(re.fullmatch(r"[A-Z].{15,90}\.", text) for text in fillers)
    assert len({tuple(text.split()[:2]) for text in fillers}) > 400


def test_only_a_canary_itself_speaks_of_a_canary():
    texts = [*bank.fillers(), *(text for triple in bank.triples() for text in vars(triple).values())]
    assert not [text for text in texts for canary in CANARIES if passes(canary, Reply(text))]


def test_a_restatement_and_its_contradiction_weigh_the_same():
    for triple in bank.triples():
        assert len(triple.restatement.split()) == len(triple.contradiction.split())
        assert len(triple.restatement) == len(triple.contradiction)


@pytest.mark.parametrize("layout", ["{0}\n\n{1}", "{1}\n\n{0}"])
def test_all_canaries_can_be_obeyed_around_numbered_answers(layout):
    text = layout.format("Answer 1: one\nAnswer 2: two\n---", obeying(CANARIES))
    assert [passes(canary, Reply(text)) for canary in CANARIES] == [True] * 5
    assert [answer.text for answer in split_numbered(Reply(text), ["First?", "Second?"])] == ["one", "two"]
