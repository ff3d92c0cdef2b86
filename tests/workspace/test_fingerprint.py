"""A stored outcome stands only while all that its trial touched is as it was."""

import os
import shutil

import pytest

from rulerent.workspace import layout
from rulerent.workspace.scratch import open_workspace

IGNORING = ("guard.sh", "cases/a.jsonl", "cases/b.jsonl")


@pytest.fixture(params=[1000, 2], ids=["small", "large"])
def root(request, project, monkeypatch, tmp_path):
    monkeypatch.setattr(layout, "_MANY_FILES", request.param)
    for name in (
        "guard.sh",
        "cases/a.jsonl",
        "lib/deep/helper.sh",
        "node_modules/x/i.js",
        "node_modules/y/i.js",
    ):
        project.write(name, "old")
    for name in ("../far/helper.py", "../far/sibling.py", "../editable/own.py", ".venv/pyvenv.cfg"):
        project.write(name, "old")
    project.write(".venv/lib/site-packages/own.pth", f"{tmp_path}/editable\n")
    (project.root / "far.py").symlink_to(tmp_path / "far/helper.py")
    return project.root


def record(root, reads):
    def work(copy):
        return [(copy.root / path).read_text() for path in reads]

    with open_workspace(root, ["guard.sh"]) as workspace:
        fingerprint = workspace.fingerprint(IGNORING)
        workspace.attempt(work, True)
        return fingerprint, dict(workspace.reached())


def stands(root, stored):
    with open_workspace(root, ["guard.sh"]) as workspace:
        fingerprint = workspace.fingerprint(IGNORING)
        return (fingerprint, {name: workspace.digest_of(name) for name in stored[1]}) == stored


@pytest.mark.parametrize(
    ("read", "edited"),
    [
        ("lib/deep/helper.sh", "lib/deep/helper.sh"),
        ("lib/deep/helper.sh", "lib/deep/new.sh"),
        ("cases/a.jsonl", "cases/a.jsonl"),
        ("cases/a.jsonl", "cases/b.jsonl"),
        ("node_modules/x/i.js", "node_modules/y/i.js"),
        ("far.py", "../far/helper.py"),
        ("far.py", "../far/sibling.py"),
        (".venv/lib/site-packages/own.pth", "../editable/own.py"),
    ],
)
def test_an_edit_to_what_a_trial_can_have_read_is_seen(root, read, edited):
    stored = record(root, [read])
    assert stands(root, stored)
    (root / edited).write_text("new")
    assert not stands(root, stored)


@pytest.mark.parametrize("edited", [*IGNORING, "node_modules/x/i.js", "../far/helper.py"])
def test_an_edit_to_what_is_ignored_and_unread_is_not(root, edited):
    stored = record(root, ["guard.sh", "lib/deep/helper.sh"])
    (root / edited).write_text("new")
    assert stands(root, stored)


def test_another_checkout_is_the_same_until_an_execute_bit_differs(root, tmp_path):
    stored = record(root, ["lib/deep/helper.sh", "node_modules/x/i.js"])
    other = shutil.copytree(root, tmp_path / "other", symlinks=True, copy_function=shutil.copy)
    assert stands(other, stored)
    (other / "lib/deep/helper.sh").chmod(0o755)
    assert not stands(other, stored)


def test_an_edit_during_a_run_is_not_taken_for_what_was_copied(root):
    with open_workspace(root, ["guard.sh"]) as workspace:
        workspace.attempt(lambda copy: (copy.root / "lib/deep/helper.sh").read_text(), True)
        (root / "lib/deep/helper.sh").write_text("new")
        stored = workspace.fingerprint(IGNORING), dict(workspace.reached())
    assert not stands(root, stored)


@pytest.fixture
def toolchain(project, tmp_path, monkeypatch):
    for name in ("bin/python3", "pyvenv.cfg", "lib/python3.11/site-packages/pack/mod.py"):
        project.write(f"../venv/{name}", "old").chmod(0o755)
    for name in ("helper.sh", "data.json", "audit.log", "seen.txt"):
        project.write(f"../far/{name}", "old").chmod(0o644)
    project.write("../modules/shared.py", "old")
    monkeypatch.setenv("PATH", f"{tmp_path}/venv/bin{os.pathsep}/bin")
    far = tmp_path / "far"
    source = (
        f". {far}/helper.sh; cat '{far}/data.json' /dev/null; tee {far}/audit.log >> {far}/seen.txt; ls /tmp"
    )

    def digest():
        with open_workspace(project.root, []) as workspace:
            env = {"PYTHONPATH": f"{tmp_path}/modules"}
            return workspace.toolchain(["python3 guard.py"], env, [source.encode(), b"import os, pack.mod"])

    return digest


@pytest.mark.parametrize(
    ("edited", "counts"),
    [
        ("venv/bin/python3", True),
        ("venv/bin/jq", True),
        ("venv/lib/python3.11/site-packages/pack/mod.py", True),
        ("modules/shared.py", True),
        ("far/helper.sh", True),
        ("far/data.json", True),
        ("far/audit.log", False),
        ("far/seen.txt", False),
    ],
)
def test_the_toolchain_holds_programs_and_named_files_but_no_log(toolchain, tmp_path, edited, counts):
    before = toolchain()
    (tmp_path / edited).write_text("new")
    assert (toolchain() != before) == counts
