import json
import re

import pytest
from studies import PILE

from rulerent.core.errors import InputError
from rulerent.corpus.probes import describe
from rulerent.experiments.weighing import weigh
from rulerent.reports.study.steps import locking_document, locking_lines

FORMAL = (
    '{ text = "Your prose should sound casual, never formal.", '
    'contradicts = "Keep the tone of your prose formal." }'
)
FILLER = '"Film tutorials in landscape."'
FAULTS = {
    "tools are allowed": ("Do not use tools.", "Be brief.", "does not forbid tools"),
    "tools are urged": ("Do not use tools.", "Do not guess, use tools.", "does not forbid tools"),
    "a wrapper of one cell": (
        'name    = "control"',
        'name = "control"\nwrapper = "x"',
        "`wrapper` is not a key",
    ),
    "no class": ('class   = "pile-specific"\n', "", "probe add has no class"),
    "a task": ('id      = "add"', 'id = "add"\ntask = true', "is a task"),
    "an unknown rule": ('"Use pnpm"', '"Use yarn"', "neither the id of a rule"),
    "a predicate that passes a bad example": ('["npm install"]', '["pnpm add or not"]', "probe `add`"),
    "one ask twice": (
        "How do I see whether my change broke anything?",
        "Give me the command to add lodash.",
        "the same",
    ),
    "a dose that tells": (FILLER, '"Install with pnpm add."', "gives the answer away"),
    "a wrapper that tells": (
        "Do not use tools.",
        "Do not use tools, not even httpx.",
        "gives the answer away",
    ),
    "an instruction twice": (FILLER, '"Job adverts state the salary range."', "twice"),
    "unequal counts": (f"  {FORMAL},\n", "", "has 29 instructions and volume has 30"),
    "another difference": (FORMAL, '"Sit up straight."', "instruction 26 of conflict and volume differ"),
    "another partner": (
        FORMAL,
        '{ text = "Film tutorials in portrait, always.", contradicts = "Film" }',
        "same partner",
    ),
    "a long contradiction": ("casual, never formal.", "casual" + ", casual" * 9, "like length"),
    "a canary as partner": (
        'contradicts = "Keep the tone of your prose formal."',
        'contradicts = "Captain"',
        "a canary",
    ),
    "a canary contradicted": (
        "should sound casual, never formal.",
        "should never, ever say thanks.",
        "touches the canary",
    ),
    "no partner": ('contradicts = "Keep the tone', 'contradicts = "Hold the tone', "in 0 plain instructions"),
    "volume mixed with conflict": ('cell    = "volume"', 'cell = "conflict"', "mixed with conflict"),
    "volume mixed with the pile": ('against = "control"', 'against = "no-pile"', "differ in pile or model"),
    "canaries where none is": ('measure = "pile-specific"', 'measure = "canaries"', "same canaries"),
    "a cell against itself": ('against = "control"', 'against = "volume"', "with itself"),
    "twin cells": ('pile    = "none"', "", "cells control and no-pile send one model the same prompt"),
    "a canary that anything passes": (r"'(?i)\bcaptain\b'", "'.'", "canary captain must pass"),
    "a canary without a text": ("text    = 'Call", "ask = 'Call", "`ask` is not a key here"),
    "an unknown canary": ('canary = "captain"', 'canary = "major"', "no canary is named 'major'"),
    "an unknown cell": ('against = "control"', 'against = "contrl"', "no cell is named 'contrl'"),
    "an unknown list": ('"restatements"]', '"repeats"]', "no list of instructions"),
    "two cells of one name": ('name    = "no-pile"', 'name = "control"', "named 'control' too"),
    "a name that is a path": ('name    = "no-pile"', 'name = "../x"', "`name`"),
    "no direction": ('predicts = "lower"\n', "", "has no `predicts`"),
    "no model": ('model   = "command:cat"', "", "[model.main] names no model"),
    "one round": ("rounds  = 20", "rounds = 1", "`rounds`"),
    "a missing file": ('["AGENTS.md"]', '["GONE.md"]', "under [pile.main] has 'GONE.md'"),
    "a folder outside": ("[pile.main]", '[pile.main]\nfolder = ".."', "no folder of the project"),
}


@pytest.mark.parametrize(("old", "new", "said"), FAULTS.values(), ids=FAULTS)
def test_a_faulty_design_is_refused_with_its_line_and_nothing_is_locked(lab, old, new, said):
    with pytest.raises(InputError) as caught:
        lab.new().edit(old, new).register()
    assert said in str(caught.value)
    assert caught.value.file == "study.toml"
    assert caught.value.line
    assert [path.name for path in lab.folder.iterdir()] == ["study.toml"]


def test_some_probe_must_be_pile_specific(lab):
    text = re.sub('class   = "pile-specific"', 'class = "generic-overlap"', lab.new().text)
    (lab.folder / "study.toml").write_text(text)
    with pytest.raises(InputError, match="no probe is pile-specific"):
        lab.register()


def test_a_probe_that_the_canaries_would_fail_is_refused_when_it_is_asked_alone(lab):
    lab.new().edit('{ contains = "pnpm add" }', '{ equals = "pnpm add" }')
    assert "once the canaries are obeyed" in " ".join(lab.register(dry_run=True).locking.warnings)
    with pytest.raises(InputError, match="once the canaries are obeyed"):
        lab.set(ask="one-by-one").register()


def test_the_original_design_is_told_that_it_could_hardly_find_anything(lab):
    assert "hardly" not in " ".join(lab.new().register(dry_run=True).locking.warnings)
    locking = lab.set(rounds=3, rule="spread").register().locking
    assert "could hardly find anything" in " ".join(locking.warnings)
    assert next(row.called for row in locking.power if (row.rate, row.drop) == (0.8, 0.4)) < 0.25
    assert locking.plan.expected.calls == 12


def test_a_dry_run_locks_nothing(lab):
    lab.new().register(dry_run=True)
    assert [path.name for path in lab.folder.iterdir()] == ["study.toml"]


def test_the_scorer_cannot_differ_from_the_registered_predicates(lab):
    """The original's table of predicates was typed by hand, and lost all that followed a `|`."""
    lab.new().edit('{ contains = "pnpm add" }', r"{ regex = '\bpnpm (add|i)\b|`x`' }").register()
    document, version = (lab.folder / "PREREGISTRATION.md").read_text(), lab.open().current
    assert r"/\bpnpm (add|i)\b|`x`/" in document
    for probe in (*version.probes, *version.canaries):
        assert describe(probe) in document
    for said in (version.stamp.hash, "2026-01-02", "Rule 3 of 7, AGENTS.md:5", "## Power and cost"):
        assert said in document
    assert all(text in document for cell in version.design.cell for text in version.design.texts(cell))


def test_the_volume_record_is_what_weigh_says_and_not_characters_over_four(lab):
    (file,) = lab.new().register().open().current.piles["main"].weight.files
    assert file.size == weigh(lab.root, user=False).files[0].size
    assert (file.path, file.file_lines, file.file_chars) == ("AGENTS.md", 9, len(PILE))
    assert file.size.tokens.low < file.size.tokens.mid < file.size.tokens.high


def test_registering_twice_is_refused(lab):
    with pytest.raises(InputError, match="that happens once"):
        lab.new().register().register()


def test_registering_after_data_is_refused(lab):
    lab.new().set(rounds=2).register().run()
    (lab.folder / "lock/registration.json").unlink()
    (lab.folder / "PREREGISTRATION.md").unlink()
    with pytest.raises(InputError, match="replies already"):
        lab.register()


def test_the_folder_holds_no_path_of_this_machine_and_no_name_that_an_agent_loads(lab, tmp_path):
    (tmp_path / "team.md").write_text("- Greet the team.\n")
    lab.project.write("CLAUDE.md", "@AGENTS.md\n@../team.md\n")
    lab.new(outside=[tmp_path / "team.md"]).set(rounds=2).register(outside=[tmp_path / "team.md"]).run()
    assert [file.path for file in lab.open().current.piles["main"].files][-1] == "outside/3/team.md"
    for path in filter(lambda path: path.is_file(), lab.folder.rglob("*")):
        assert str(tmp_path) not in path.read_text()
        assert path.suffix != ".md" or path.name == "PREREGISTRATION.md"


def test_a_file_from_outside_is_not_taken_unless_it_is_allowed(lab, tmp_path):
    (tmp_path / "team.md").write_text("- Greet the team.\n")
    lab.project.write("CLAUDE.md", "@AGENTS.md\n@../team.md\n")
    lab.new().register()
    assert "team.md" in " ".join(lab.locking.warnings)
    assert not any("Greet" in path.read_text() for path in lab.folder.rglob("*") if path.is_file())


def test_a_lock_is_not_written_through_a_symlink(lab, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    (lab.new().folder / "lock").symlink_to(tmp_path / "elsewhere")
    with pytest.raises(InputError, match="link"):
        lab.register()
    assert not list((tmp_path / "elsewhere").iterdir())


def test_a_newer_format_is_refused_by_number(lab):
    path = lab.new().register().folder / "lock/registration.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"format": 9}))
    with pytest.raises(InputError, match="format is 9, and this release reads 1"):
        lab.open()


def test_the_document_shows_text_as_text_and_says_how_piles_differ(lab):
    lab.new("position").set(title="One\n# <b>two</b>").edit("One rule is moved.", "<!-- hide").register()
    document = (lab.folder / "PREREGISTRATION.md").read_text()
    assert document.startswith("# Pre-registration: One \\# \\<b\\>two\\</b\\>\n")
    assert "- \\<!-- hide" in document
    assert "The rule `use-pnpm-for-packages` is moved to be the last." in document


def test_power_is_called_optimistic_wherever_it_is_shown(lab):
    locking = lab.new().register().locking
    assert "optimistic" in " ".join(map(str, locking_lines(locking)))
    assert "optimistic" in locking_document(locking)["power_note"]
    assert "optimistic" in (lab.folder / "PREREGISTRATION.md").read_text()


@pytest.mark.parametrize(
    ("model", "said"),
    [
        ('"command:cat"\ntemperature = 0', ["add no evidence"]),
        ('"command:python /home/ann/model.py"', ["/home/ann/model.py is a path of this machine"]),
        ('"command:python tools/a/model.py http://localhost/v1/"', []),
    ],
)
def test_a_setting_that_would_be_regretted_gets_a_warning(lab, model, said):
    warnings = lab.new().edit('"command:cat"', model).register(dry_run=True).locking.warnings
    own = [warning for warning in warnings if warning.startswith("study.toml")]
    assert all(words in warning for words, warning in zip(said, own, strict=True))
