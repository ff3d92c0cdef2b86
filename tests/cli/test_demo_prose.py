"""The prose demo on a scripted model. tests/real/local and `make demo-prose` run real ones."""

import pytest


def test_it_shows_the_plan_and_asks_before_any_model_is_loaded(project):
    run = project.run("demo", "--prose", "--json")
    assert run.slug == (2, "not-approved")
    assert "12 of 12 rules" in run.stderr
    assert "downloads 3.4 GB" in run.stderr


def test_the_probes_of_the_example_have_no_fault(project):
    project.run("demo", "--prose", "--max-calls", "0", ".")
    run = project.run("probes", "check", "--json")
    assert (run.status, run.json["findings"]) == (0, [])


def test_a_kept_demo_goes_on_from_its_replies_but_never_overwrites_a_change(project):
    demo = ("demo", "--prose", "kept", "--json", "--yes", "--model", "command:echo UTC", "--max-calls", "4")
    assert project.run(*demo).json["spending"]["stored"] == 0
    assert project.run(*demo).json["spending"]["stored"] == 4
    pile = project.write("kept/AGENTS.md", "- Mine.\n")
    assert project.run(*demo).slug == (2, "not-empty")
    assert pile.read_text() == "- Mine.\n"


@pytest.mark.parametrize("flags", [("--model", "local:"), ("--pack", "2"), ("--prose", "--jobs", "2")])
def test_a_flag_of_the_other_demo_is_a_usage_error(project, flags):
    assert project.run("demo", "kept", "--json", *flags).slug == (2, "usage")
    assert not (project.root / "kept").exists()
