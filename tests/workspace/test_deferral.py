"""A large project is copied only as far as trials go, and they answer as in a whole copy."""

import shlex
import sys

import pytest
from copies import borrow

from rulerent.workspace import layout, listings, scratch
from rulerent.workspace.files import shows_use
from rulerent.workspace.scratch import open_workspace

PYTHON = f"{shlex.quote(sys.executable)} -S"
LOOKS = [
    "cat src/deep/er/data",
    "test -e src/deep/none; echo $?",
    "test -d src; echo $?",
    "test -L src; echo $?",
    "ls -R",
    "echo */*",
    "cd src/deep && ls",
    "find . -type f | sort",
    "find src -name data",
    "find src/deep -name data",
    "grep -rl needle . | sort",
    "cat hooks/link",
    "echo new > src/new; cat src/new; ls src",
    "rm -rf src; ls src hooks",
    "mv src other; cat other/deep/er/data",
    "cp -r src $TMPDIR/src; cat $TMPDIR/src/deep/er/data",
    "git status --porcelain -uall",
    f"{PYTHON} -c \"import os; print(os.path.realpath('src/deep').split('/')[-2:])\"",
    f'{PYTHON} -c "import os; print(sum(e.is_dir(follow_symlinks=False) for e in os.scandir()))"',
]


@pytest.fixture
def large(project, monkeypatch, tmp_path):
    if not shows_use(tmp_path):
        pytest.skip("this file system does not record reads")
    monkeypatch.setattr(layout, "_MANY_FILES", 5)
    project.write("hooks/guard.sh", "")
    project.write("src/deep/er/data", "needle")
    for number in range(6):
        project.write(f"flat/{number}", "hay")
    (project.root / "hooks/link").symlink_to("../src/deep/er/data")
    return project


def shell(workspace, line, copies=None):
    def work(copy):
        if copies is not None:
            copies.append(copy)
        copy.place({".git/HEAD": b"ref: refs/heads/work\n"})
        env = workspace.environment | {"TMPDIR": str(copy.tmp), "HOME": str(copy.home)}
        return workspace.runner.run(["/bin/sh", "-c", line], b"", copy.root, env, 60)

    return work


@pytest.mark.parametrize("line", LOOKS)
def test_a_trial_answers_as_in_a_whole_copy_and_leaves_nothing(large, line):
    before = large.snapshot()
    with open_workspace(large.root, ["hooks/guard.sh"]) as workspace, borrow(workspace, True) as copy:
        expected = shell(workspace, line)(copy)
    with open_workspace(large.root, ["hooks/guard.sh"]) as workspace:
        answers = [workspace.attempt(shell(workspace, line), False, topic) for topic in ("first", None)]
    assert answers == [expected, expected]
    assert large.snapshot() == before


def test_what_no_trial_touches_is_not_copied(large):
    copies = []
    with open_workspace(large.root, ["hooks/guard.sh"]) as workspace:
        line = "git rev-parse --git-dir; cat src/deep/er/data; echo $$ > log"
        for topic in ("one", "two", None):
            workspace.attempt(shell(workspace, line, copies), True, topic)
        assert set(workspace.reached()) == {"level src", "level src/deep", "level src/deep/er"}
        assert (copies[0].root / "flat").is_symlink()


IMPORT = f"{PYTHON} -c 'import json'"


@pytest.fixture
def crowded(large, monkeypatch):
    monkeypatch.setattr(listings, "_FEW", 3)
    return large


def test_a_python_that_lists_the_top_to_import_opens_no_folder(crowded):
    with open_workspace(crowded.root, [], commands=[IMPORT]) as workspace:
        for topic in ("first", None):
            assert workspace.attempt(shell(workspace, IMPORT), False, topic).status == 0
        assert not workspace.reached()


@pytest.mark.parametrize("line", [line for line in LOOKS if not line.startswith(("test -L", "find src"))])
def test_nor_does_that_hide_a_look_which_comes_only_later(crowded, line):
    line = f"{IMPORT}; {line}"
    with open_workspace(crowded.root, ["hooks/guard.sh"], commands=[line]) as workspace:
        answer = workspace.attempt(shell(workspace, line), False)
        workspace.complete()
        assert answer == workspace.attempt(shell(workspace, line), False)


def test_a_listing_counts_only_for_the_trial_that_made_it(crowded):
    copies = []
    with open_workspace(crowded.root, ["hooks/guard.sh"], commands=[IMPORT]) as workspace:
        workspace.attempt(shell(workspace, IMPORT), False)
        workspace.attempt(shell(workspace, "true", copies), False)
    assert len(copies) == 1


def test_a_look_into_the_real_folders_of_a_listing_is_answered(crowded):
    code = "import os; print(sum(os.path.isdir(e.path+'/deep') for e in os.scandir() if not e.is_symlink()))"
    line = f"{PYTHON} -c {shlex.quote(code)}"
    with open_workspace(crowded.root, [], commands=[line]) as workspace:
        assert workspace.attempt(shell(workspace, line), False, "first").stdout == "1\n"


def test_an_answer_that_differs_each_time_copies_nothing_more(large):
    with open_workspace(large.root, ["hooks/guard.sh"]) as workspace:
        workspace.attempt(shell(workspace, "echo $$"), True, "topic")
        assert not workspace.reached()


def test_a_walk_of_a_deep_tree_takes_few_reruns(large):
    large.write("/".join(["down"] * 40), "bottom")
    copies = []
    with open_workspace(large.root, []) as workspace:
        assert "down" in workspace.attempt(shell(workspace, "grep -rl bottom .", copies), False).stdout
    assert len(copies) <= 6


def test_a_folder_that_another_job_opened_is_there_for_all(large):
    with open_workspace(large.root, []) as workspace:
        read, answers = shell(workspace, "cat src/deep/er/data"), []

        def meanwhile(copy):
            answers.append(workspace.attempt(read, False).stdout)
            return read(copy)

        answers.append(workspace.attempt(meanwhile, False).stdout)
    assert set(answers) == {"needle"}


def test_where_reads_leave_no_trace_all_is_copied_and_all_counts(large, monkeypatch):
    monkeypatch.setattr(scratch, "shows_use", lambda folder: False)
    large.write("cases.jsonl", "")
    large.write("node_modules/x/index.js", "")
    with open_workspace(large.root, []) as workspace:
        workspace.fingerprint(["cases.jsonl"])
        assert workspace.attempt(lambda copy: (copy.root / "flat").is_symlink(), False) is False
        assert set(workspace.reached()) == {"file cases.jsonl", "outside node_modules"}
