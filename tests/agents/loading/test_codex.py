"""Each case is one that Codex 0.177.3 was seen to treat so."""

import pytest
from agents.loading.trees import FIFO, Link, Tree

from rulerent.core.pile import Fate

CONFIG = "{home}/.codex/config.toml"
SKILL = ".agents/skills/s/SKILL.md"


@pytest.fixture
def tree(tmp_path):
    return Tree(tmp_path)


def test_the_budget_is_in_bytes_and_may_cut_a_character(tree):
    files = {"AGENTS.md": " \n" * 5, "a/AGENTS.md": "1234\n", "a/b/AGENTS.md": "1234\n" + "語" * 9}
    tree.write(files | {"a/b/c/AGENTS.md": "x", CONFIG: "project_doc_max_bytes = 20"})
    found = tree.files("codex", "a/b/c")
    file = found["a/b/AGENTS.md"]
    assert (file.text, file.kept) == ("1234\n語語語\ufffd", ((0, 8),))
    assert (file.fate(1, 1), file.fate(2, 2)) == (Fate.LOADED, Fate.CUT)
    assert found["a/b/c/AGENTS.md"].cause == "over-budget"


def test_a_file_is_given_byte_for_byte(tree):
    [file] = tree.write({"AGENTS.md": b"\xef\xbb\xbf\n a\r\n<!-- b -->\n\n"}).pile("codex").files
    assert file.text == "\ufeff\n a\r\n<!-- b -->\n\n"


@pytest.mark.parametrize(("override", "loads"), [("", "shadowed"), (FIFO, "always"), (Link("no"), "always")])
def test_only_a_regular_override_hides_agents_md(tree, override, loads):
    assert tree.write({"AGENTS.override.md": override, "AGENTS.md": "a"}).loads("codex")["AGENTS.md"] == loads


def test_an_empty_global_override_hides_nothing(tree):
    tree.write({"{home}/.codex/AGENTS.override.md": "", "{home}/.codex/AGENTS.md": "a"})
    assert [file.text for file in tree.pile("codex").always] == ["a"]
    assert not tree.pile("codex", user=False).files


def test_a_file_below_loads_only_from_there(tree):
    tree.write({"a/AGENTS.md": "a"})
    assert (tree.loads("codex"), tree.loads("codex", "a")) == (
        {"a/AGENTS.md": "elsewhere"},
        {"a/AGENTS.md": "always"},
    )


@pytest.mark.parametrize(
    ("files", "texts"),
    [
        ({}, ["- s"]),
        ({CONFIG: "features.omit_skill_descriptions = false"}, ["- s: does: this"]),
        ({CONFIG: f'[[skills.config]]\npath = "{{project}}/{SKILL}"\nenabled = false'}, []),
        ({".agents/skills/s/agents/openai.yaml": "policy:\n  allow_implicit_invocation: false\n"}, []),
        ({SKILL: "---\nname: s\n---\n"}, []),
    ],
)
def test_which_skills_are_listed(tree, files, texts):
    tree.write({SKILL: "---\ndescription: does: this\n---\nbody"} | files)
    assert [file.text for file in tree.pile("codex").always] == texts


def test_one_symlink_loop_drops_every_project_file(tree):
    tree.write({"AGENTS.md": "a", "s/AGENTS.md": Link("AGENTS.md")})
    assert not tree.pile("codex", "s").always
