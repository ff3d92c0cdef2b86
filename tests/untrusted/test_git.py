"""Where git is asked, the repository's own config starts no program, and its state passes no gate."""

import os
import shutil
import struct
import subprocess
from hashlib import sha1

import pytest
from gates import git, record
from projects import Project
from reported import measured_prose

import rulerent
from rulerent.workspace.git import edited_paths, tracked


def listed(project):
    project.write("list.txt", "rm\nsudo\n")
    return project.cases(flag=["rm x", "sudo ls"], ok=["ls"]).policy(kind="patterns", files=["list.txt"])


def commit(folder):
    git(folder, "init", "--quiet")
    git(folder, "add", "--force", "--all")
    git(folder, "commit", "--quiet", "--message", "Start")


def arm(folder, program, name):
    """git reads a file, and so runs its filter, when only its time has changed."""
    keys = "core.fsmonitor core.pager core.sshCommand diff.external diff.a.command diff.a.textconv"
    for key in (*keys.split(), f"filter.{name}.clean", f"filter.{name}.smudge", "filter.b.process"):
        git(folder, "config", key, str(program))
    git(folder, "config", f"filter.{name}.required", "true")
    (folder / ".git/info/attributes").write_text(f"* filter={name} diff=a\n*.jsonl filter=b\n")
    shutil.copy(program, folder / ".git/hooks/post-index-change")
    for file in filter(os.path.isfile, folder.iterdir()):
        os.utime(file, (1, 1))


@pytest.fixture
def tripwire(tmp_path):
    program = tmp_path / "tripwire"
    program.write_text(f'#!/bin/sh\necho "$0 $*" >> "{tmp_path}/log"\nexit 1\n')
    program.chmod(0o755)
    return program


def test_no_program_of_the_config_runs(project, tripwire):
    listed(project).write("inner/a.txt", "a")
    commit(project.root / "inner")
    commit(project.root)
    arm(project.root / "inner", tripwire, "c.d")
    arm(project.root, tripwire, "a")
    project.write("list.txt", "rm\nsudo\nmkfs\n")
    assert project.ablate("--since", "HEAD").verdicts == {"mkfs": "unmeasured/no-case"}
    assert [
        project.run(*words).status for words in (["gate", "--record"], ["gate"], ["prune", "--json"])
    ] == [0] * 3
    assert edited_paths(project.root, "HEAD") == {"list.txt": "M"}
    project.write("inner/a.txt", "b")
    assert edited_paths(project.root, "HEAD") == {"list.txt": "M", "inner": "M"}
    assert not tripwire.with_name("log").exists()
    subprocess.run(["git", "diff", "--name-only"], cwd=project.root, capture_output=True)
    assert tripwire.with_name("log").exists()


def test_a_partial_clone_fetches_nothing(project, tripwire):
    commit(listed(project).root)
    blob = sha1(b"blob 8\0rm\nsudo\n").hexdigest()
    (project.root / ".git/objects" / blob[:2] / blob[2:]).unlink()
    keys = {"url": str(tripwire.parent), "promisor": "true", "uploadpack": str(tripwire)}
    for key, value in keys.items():
        git(project.root, "config", f"remote.origin.{key}", value)
    project.write("list.txt", "rm\nsudo\nmkfs\n")
    project.ablate("--since", "HEAD")
    assert not tripwire.with_name("log").exists()
    subprocess.run(["git", "cat-file", "blob", blob], cwd=project.root, capture_output=True)
    assert tripwire.with_name("log").exists()


def test_a_path_in_the_index_cannot_climb_out(project):
    git(project.root, "init", "--quiet")
    index = b"DIRC" + struct.pack(">II", 2, 3)
    for name in (b"../a", b"/b", b"c"):
        entry = struct.pack(">24xI12x20sH", 0o100644, b"1" * 20, len(name)) + name
        index += entry + bytes(8 - len(entry) % 8)
    (project.root / ".git/index").write_bytes(index + sha1(index).digest())
    assert tracked(project.root) == (["c"], [])


def cached(project):
    project.shell_command('case "$text" in *rm*) echo no;; esac\n').cases(flag=["rm x"], ok=["ls"]).ablate()
    assert project.ablate("--gate").json["cached"]


@pytest.mark.parametrize("way", ["files", "submodule"])
def test_a_committed_cache_is_not_used_by_a_gate(project, way):
    cached(project)
    if way == "submodule":
        commit(project.root / ".rulerent")
    commit(project.root)
    run = project.ablate("--gate")
    assert (run.json["cached"], "git tracks .rulerent" in run.stderr) == (0, True)


def test_nor_is_one_that_came_in_an_archive(project, tmp_path):
    cached(project)
    project.root.rename(tmp_path / "archive")
    shutil.copytree(tmp_path / "archive", project.root)
    assert project.ablate("--gate").json["cached"] == 0


def test_committed_receipts_replies_and_shards_pass_no_gate(project):
    measured_prose(project, "vital")
    listed(project).run("ablate", "--shard", "1/1")
    assert project.run("merge", "--gate").status == 0
    commit(project.root)
    for command in ("gate --record", "ablate --prose --yes --gate", "merge --gate"):
        assert project.run(*command.split(), "--json").slug == (2, "committed-state")


@pytest.mark.parametrize("place", ["worktree", "subfolder of a repository", "no git"])
def test_gate_prune_and_since_work_wherever_the_project_lies(tmp_path, place, monkeypatch):
    top = tmp_path / "dépôt à moi"
    root = top / "apps/café web" if "subfolder" in place else top
    project = listed(Project(root))
    project.write("CLAUDE.md", "- Keep each commit small.\n- Keep each commit small.\n")
    project.write("où ça/notes.txt", "a")
    if place == "no git":
        monkeypatch.setenv("PATH", str(tmp_path))
    else:
        commit(top)
    if place == "worktree":
        git(top, "worktree", "add", "--quiet", "--detach", str(tmp_path / "l'autre côté"))
        project.root = tmp_path / "l'autre côté"
    record(project)
    start = project.root / "où ça"
    assert rulerent.gate(start).passed
    project.write("list.txt", "rm\nsudo\nmkfs\n")
    assert [(one.code, one.subject) for one in rulerent.gate(start).breaches] == [("new-rule", "mkfs")]
    diff = rulerent.prune(start).diff
    if place == "no git":
        assert b"-- Keep each commit small.\n" in diff
        with pytest.raises(rulerent.InputError, match="git is not installed"):
            rulerent.ablate(start, since="HEAD")
        return
    assert [one.rule.id for one in rulerent.ablate(start, since="HEAD").rules] == ["mkfs"]
    subprocess.run(["git", "apply"], input=diff, cwd=project.root, check=True)
    assert (project.root / "CLAUDE.md").read_text() == "- Keep each commit small.\n"
