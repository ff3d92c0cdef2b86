import os

import pytest
from agents.loading.trees import Link, Tree

from rulerent.agents.loading import tree as walk


@pytest.mark.parametrize(
    ("folder", "files", "is_found"),
    [
        ("a/b", {}, True),
        ("node_modules/a", {}, False),
        ("env", {"env/pyvenv.cfg": ""}, False),
        ("module", {"module/.git": "gitdir: x"}, False),
        ("build", {}, False),
        ("build", {".gitignore": "dist\n"}, True),
        ("a/dist", {".gitignore": "\\\n[\n!\ndist/\n"}, False),
        ("a/b", {"a/.gitignore": "/b"}, False),
        ("a/b", {".gitignore": "/b"}, True),
        ("a/b", {".gitignore": "a/*\n!a/b"}, True),
        ("a/b", {".gitignore": "a/*\n!a/c"}, False),
        ("a/b", {".gitignore": "b", "a/.gitignore": "!b"}, True),
        ("a/b", {".gitignore": "*\n!*/\n!*.md"}, True),
        ("a", {"a/loop": Link("..")}, True),
    ],
)
def test_which_folders_are_searched(tmp_path, folder, files, is_found):
    name = f"{folder}/CLAUDE.md"
    assert list(Tree(tmp_path).write({name: "x"} | files).files()) == [name] * is_found


def test_an_ignored_folder_is_searched_when_the_agent_starts_in_it(tmp_path):
    tree = Tree(tmp_path).write({".gitignore": "/a", "a/b/CLAUDE.md": "x"})
    assert tree.loads(cwd="a") == {"a/b/CLAUDE.md": "conditional"}


def test_a_search_that_is_cut_short_says_so(tmp_path, monkeypatch):
    monkeypatch.setattr(walk, "MOST_FOLDERS", 2)
    pile = Tree(tmp_path).write({"a/CLAUDE.md": "x", "a/b/CLAUDE.md": "x"}).pile()
    assert [file.shown for file in pile.files] == ["a/CLAUDE.md"]
    assert "too large" in pile.notes[0]


def test_a_folder_that_may_not_be_listed_is_passed_over(tmp_path, monkeypatch):
    tree = Tree(tmp_path).write({"a/CLAUDE.md": "x", "b/CLAUDE.md": "x"})
    scandir = os.scandir

    # chmod does not stop root.
    def refusing(path):
        if str(path).endswith("/a/"):
            raise PermissionError(13, "Permission denied")
        return scandir(path)

    monkeypatch.setattr(os, "scandir", refusing)
    assert list(tree.files()) == ["b/CLAUDE.md"]
