import shutil

import pytest
from copies import borrow

from rulerent.workspace.process import Runner
from rulerent.workspace.scratch import open_workspace


def tree(root):
    return {str(path.relative_to(root)): path.is_file() and path.read_bytes() for path in root.rglob("*")}


@pytest.mark.parametrize(
    "damage",
    [
        lambda root: shutil.rmtree(root / "hooks"),
        lambda root: shutil.rmtree(root),
        lambda root: (root / "hooks/guard.py").write_text("own"),
        lambda root: (root / "hooks/deep/data").write_text("DATA"),
        lambda root: (root / "hooks/new/er").mkdir(parents=True),
    ],
)
def test_whatever_a_trial_does_the_next_one_starts_alike(project, damage):
    project.write("hooks/guard.py", "original")
    project.write("hooks/deep/data", "data")
    with open_workspace(project.root, ["hooks/guard.py"]) as workspace:
        with borrow(workspace, thorough=False) as copy:
            copy.place({"hooks/guard.py": b"variant"})
            before = tree(copy.root)
            damage(copy.root)
        with borrow(workspace, thorough=False) as same:
            assert (same, tree(same.root)) == (copy, before)


def test_in_a_large_project_a_folder_once_written_to_stays_watched(project):
    for number in range(400):
        project.write(f"src/{number}", "")
    with open_workspace(project.root, []) as workspace:
        for thorough in (True, False):
            with borrow(workspace, thorough) as copy:
                (copy.root / "src/state").write_text("x")
            assert not (copy.root / "src/state").exists()


def test_dependencies_are_linked_and_skipped_paths_left_out(project):
    project.write("node_modules/x/index.js", "")
    project.write("data/big", "")
    with open_workspace(project.root, [], skip=["data/"]) as workspace, borrow(workspace, False) as copy:
        assert (copy.root / "node_modules/x").is_symlink()
        assert not (copy.root / "data").exists()


@pytest.mark.parametrize(("command", "length"), [("cat", 1_000_000), ("true", 0)])
def test_a_large_payload_blocks_nothing_whether_or_not_it_is_read(tmp_path, command, length):
    finished = Runner().run(["/bin/sh", "-c", command], b"x" * 1_000_000, tmp_path, {}, 60)
    assert (finished.cut, len(finished.stdout)) == (None, length)


def test_a_write_through_a_link_reaches_nothing_of_the_users(project, tmp_path):
    (tmp_path / "logs").mkdir()
    (tmp_path / "audit.log").write_text("old")
    project.write("node_modules/.cache/seen", "old")
    (project.root / "logs").symlink_to(tmp_path / "logs")
    (project.root / "audit.log").symlink_to(tmp_path / "audit.log")
    (project.root / "loop").symlink_to("loop")
    before = tree(tmp_path)
    with open_workspace(project.root, []) as workspace, borrow(workspace, False) as copy:
        (copy.root / "node_modules/.cache").mkdir()
        for path in ("logs/new", "audit.log", "node_modules/.cache/seen", "node_modules/new"):
            (copy.root / path).write_text("payload")
        assert tree(tmp_path) == before
