"""The one test of whether a path lies in the project."""

from pathlib import Path

import pytest

from rulerent.core.errors import InputError
from rulerent.disk.inside import belongs_to, place_in, require_inside


@pytest.fixture
def root(tmp_path):
    root = tmp_path / "project"
    (root / "docs").mkdir(parents=True)
    (tmp_path / "project-next-door").mkdir()
    links = {"out": "../project-next-door", "in": "docs", "loop": "loop", "git": ".git", "gone": "../gone"}
    for name, target in links.items():
        (root / name).symlink_to(target)
    (tmp_path / "alias").symlink_to("project")
    return root


@pytest.mark.parametrize(
    ("path", "place"),
    [
        (".", "."),
        ("docs/new.md", "docs/new.md"),
        ("in/new.md", "docs/new.md"),
        ("../alias/docs", "docs"),
        ("../project-next-door/a", None),
        ("out/a", None),
        ("out/../a", None),
        ("gone", None),
        ("loop/../out/a", None),
        ("/", None),
        ("a\0b", None),
    ],
)
def test_a_path_counts_by_where_it_leads(root, path, place):
    assert place_in(root, path) == place
    assert place_in(root.parent / "alias", path) == place


def test_another_spelling_of_the_root_is_the_root_where_the_disk_says_so(root, monkeypatch):
    shouted = root.parent / "PROJECT" / "docs"
    monkeypatch.setattr(Path, "samefile", lambda one, other: str(one).lower() == str(other).lower())
    assert place_in(root, shouted) == "docs"


@pytest.mark.parametrize("path", [".git/config", "git/config", "sub/.GIT/config"])
def test_the_folder_of_git_is_no_part_of_the_project(root, path):
    assert belongs_to(root, ".github/a.md")
    with pytest.raises(InputError, match="git's own folder") as refusal:
        require_inside(root, path, "`corpus`")
    assert refusal.value.slug == "outside-project"
