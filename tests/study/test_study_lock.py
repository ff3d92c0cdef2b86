import shutil

import pytest
from studies import PILE, prompt_of

from rulerent.core.errors import InputError
from rulerent.experiments.study import prompts
from rulerent.experiments.study.opening import open_study
from rulerent.experiments.study.replies import read_replies

CHANGES = {
    "rounds was 2 and is 3": ("rounds = 2", "rounds = 3"),
    "seed": ("seed    = 0", "seed = 1"),
    "channel": ('channel = "system"', 'channel = "request"'),
    "wrapper": ("Answer from", "Reply from"),
    "limitations.2": ("about style", "about tone"),
    'was ...same answer may cost more." and is ...same answer can': ("may cost", "can cost"),
    "decision.alpha": ("alpha = 0.05", "alpha = 0.1"),
    "decision.rule": ('rule  = "interval"', 'rule = "spread"'),
    "model.main.temperature is new: 0.0": ("[model.main]", "[model.main]\ntemperature = 0"),
    "pile.main.files.1": ('["AGENTS.md"]', '["OTHER.md"]'),
    "hypothesis.H1.predicts": ('predicts = "lower"', 'predicts = "higher"'),
    "cell.no-pile.pile": ('pile    = "none"', 'pile = "main"'),
    "probe.add.pass_if.contains": ('contains = "pnpm add"', 'contains = "pnpm"'),
    "probe.add.class": ('class   = "pile-specific"', 'class = "generic-overlap"'),
    "probe.add.ask": ("lodash", "react"),
    "probe.add is gone": ('id      = "add"', 'id = "other"'),
    "canary.captain.pass_if.regex": (r"\bcaptain\b", "capt"),
    "instructions.shared.17": ("in landscape", "in portrait"),
}


@pytest.fixture
def locked(lab):
    return lab.new().set(rounds=2).register()


def refusal(lab):
    with pytest.raises(InputError) as caught:
        lab.run()
    assert not lab.model.requests
    return caught.value


def test_an_unregistered_study_does_not_run(lab):
    assert refusal(lab.new()).slug == "not-registered"


@pytest.mark.parametrize("said", CHANGES)
def test_a_change_is_refused_and_named_by_its_key(locked, said):
    error = refusal(locked.edit(*CHANGES[said]))
    assert error.slug == "study-changed"
    assert said in str(error)


def test_the_order_of_the_probes_is_locked(locked):
    head, first, second, rest = locked.text.split("[[probe]]", 3)
    (locked.folder / "study.toml").write_text("[[probe]]".join([head, second, first, rest]))
    assert "probe (order)" in str(refusal(locked))


def test_comments_layout_and_spelled_out_defaults_are_no_change(locked):
    locked.edit("seed    = 0", "# A note.\n").edit('name    = "control"', "name='control'\npile = 'main'")
    (locked.folder / "AMENDMENT-ideas-2.md").write_text("More rounds?")
    assert locked.run().complete


def test_a_windows_checkout_elsewhere_opens_without_the_project(locked, tmp_path):
    locked.run()
    before, replies = locked.open(), locked.replies()
    copy = shutil.copytree(locked.folder, tmp_path / "elsewhere")
    shutil.rmtree(locked.root)
    for path in filter(lambda path: path.is_file(), copy.rglob("*")):
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    after = open_study(copy)
    assert after.versions == before.versions
    assert read_replies(copy, after.current.registration) == replies


def test_a_pile_with_windows_line_ends_registers_as_the_same_pile(lab):
    (lab.root / "AGENTS.md").write_bytes(b"\xef\xbb\xbf" + PILE.replace("\n", "\r\n").encode())
    assert lab.new().register().open().current.piles["main"].files[0].source == PILE


def test_a_pile_edited_during_the_run_reaches_no_call(locked):
    locked.run(max_calls=3)
    locked.project.write("AGENTS.md", "- Use yarn.\n")
    (locked.root / "probes.toml").unlink()
    run = locked.run()
    assert run.complete
    assert "AGENTS.md has changed" in run.warnings[0]
    prompts = list(map(prompt_of, locked.model.requests))
    assert any("Use pnpm" in prompt for prompt in prompts)
    assert not any("yarn" in prompt for prompt in prompts)


@pytest.mark.parametrize(
    ("pattern", "old", "new"),
    [
        ("lock/registration.json", '"rounds": 2', '"rounds": 3'),
        ("lock/registration.json", "2026-01-02", "2025-01-02"),
        ("lock/registration.json", '"file_lines": 9', '"file_lines": 300'),
        ("lock/registration.json", "{", "<<<<<<<"),
        ("lock/pile/*", "pnpm", "yarn"),
        ("PREREGISTRATION.md", "is lower than", "is higher than"),
    ],
)
def test_an_edit_of_what_was_locked_is_noticed(locked, pattern, old, new):
    (path,) = locked.folder.glob(pattern)
    error = refusal(locked.edit(old, new, path))
    assert (error.slug, error.file) == ("study-tampered", path.relative_to(locked.folder).as_posix())


@pytest.mark.parametrize("pattern", ["lock/pile/*", "PREREGISTRATION.md"])
def test_a_missing_part_is_noticed(locked, pattern):
    next(locked.folder.glob(pattern)).unlink()
    assert "is missing" in str(refusal(locked))


def test_a_release_that_words_the_prompt_otherwise_cannot_go_on_but_can_still_read(locked, monkeypatch):
    locked.run(max_calls=4)
    monkeypatch.setattr(prompts, "_DOSE_OPENING", "Also:")
    assert "wording of the prompts of volume" in str(refusal(locked))
    assert {call.slot for call in prompts.prescribed(locked.open().current)[:4]} == set(locked.replies())
    assert locked.amend().replies_kept == 2


def test_a_reply_to_a_new_wording_never_fills_a_gap_of_the_old(locked, monkeypatch):
    locked.run(lambda *_: "old", max_calls=4)
    monkeypatch.setattr(prompts, "_DOSE_OPENING", "Also:")
    locked.amend()
    locked.run(lambda *_: "new")
    locked.run()
    old = locked.open().versions[0].prompts["volume"]
    assert [each.reply.text for slot, each in locked.replies().items() if slot[2] in old] == ["old"]
