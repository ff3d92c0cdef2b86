"""A study as people type it, and as other systems open it."""

import subprocess
import sys

import pytest

from rulerent import InputError
from rulerent.experiments.study import study_models
from rulerent.models.kinds import make_model


@pytest.mark.parametrize(
    ("old", "new", "meant"),
    [
        ("rounds  =", "round =", "rounds"),
        ("alpha =", "alfa =", "alpha"),
        ("[model.main]\n", "[model.main]\ntemprature = 1\n", "temperature"),
        ("[pile.main]\n", '[pile.main]\nwithuot = ["x"]\n', "without"),
        ("[[cell]]\n", '[[cell]]\ndoses = ["x"]\n', "dose"),
        ("[[probe]]\n", '[[probe]]\npassif = "x"\n', "pass_if"),
        ("[[canary]]\n", '[[canary]]\ntxt = "x"\n', "text"),
        ('= "control"', '= "contrl"', "control"),
        ('"command:cat"', '"comand:cat"', "command:"),
    ],
)
def test_a_mistyped_name_gets_the_one_that_was_meant(lab, monkeypatch, old, new, meant):
    monkeypatch.setattr(study_models, "make_model", make_model)
    with pytest.raises(InputError, match=f"Did you mean .{meant}."):
        lab.new().edit(old, new).register()


def test_a_spreadsheet_of_replies_is_named_as_the_cause(lab):
    lab.new().register().project.write("in.csv", "cell,round,text\ncontrol,1,1.10\n")
    run = lab.project.run("study", "score", "study", "--import", "in.csv", "--json")
    assert (run.slug, "spreadsheet" in run.stderr) == ((2, "bad-import"), True)


def test_what_a_file_manager_leaves_is_no_study_and_no_reply(lab):
    lab.project.write("study/.DS_Store", "")
    lab.new().project.write("study/replies/Thumbs.db", "")
    assert lab.register().open().current.stamp.number == 0


def test_scoring_and_checking_import_no_module_that_windows_lacks():
    commands = "rulerent.cli.study_score, rulerent.cli.study_register, rulerent.cli.probes_check"
    program = f"import sys; sys.modules['fcntl'] = None; import {commands}"
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0
