import contextlib
import os
import pty
import subprocess

import pytest

from rulerent import InputError
from rulerent.disk.writing import PARTIAL
from rulerent.project.example import copy_example


def test_the_demo_shows_every_verdict_of_a_healthy_instrument(project):
    run = project.run("demo", "example", "--json")
    assert set(run.verdicts.values()) == {
        "load-bearing",
        "load-bearing/mixed",
        "broken/no-case",
        "unmeasured/no-case",
        "unmeasured/redundant",
        "unmeasured/other-effect",
        "unmeasured/dead",
    }
    assert 35 <= len(run.rules) <= 45
    assert (project.root / "example/.claude/hooks/guard.py").exists()
    assert project.run("demo", "example", "--json").slug == (2, "not-empty")


def test_progress_is_plain_lines_when_piped(project):
    run = project.deny_list("mkfs").cases(flag=["mkfs"]).run("ablate")
    assert "guard: baseline (1)\n" in run.stderr
    assert "\x1b" not in run.stdout + run.stderr


def test_progress_is_a_bar_on_a_terminal(project):
    project.deny_list("mkfs").cases(flag=["mkfs"])
    ours, theirs = pty.openpty()
    environment = {"PATH": os.environ["PATH"], "HOME": os.environ["HOME"], "TERM": "xterm", "LANG": "C.UTF-8"}
    process = subprocess.Popen(project.command("ablate"), stdout=theirs, stderr=theirs, env=environment)
    os.close(theirs)
    screen = b""
    with contextlib.suppress(OSError):
        while chunk := os.read(ours, 4096):
            screen += chunk
    os.close(ours)
    assert process.wait() == 0
    assert "━" in screen.decode()
    assert "baseline (1)" not in screen.decode()


def test_a_copy_that_was_killed_half_way_is_finished_unless_it_was_changed(tmp_path):
    copy_example(tmp_path)
    (tmp_path / "rulerent.toml").rename(tmp_path / f"{PARTIAL}1")
    copy_example(tmp_path)
    assert sorted(path.name for path in tmp_path.iterdir()) == [".claude", "cases", "rulerent.toml"]
    (tmp_path / "rulerent.toml").unlink()
    (tmp_path / ".claude/settings.json").write_text("{}")
    with pytest.raises(InputError, match="not empty"):
        copy_example(tmp_path)
    assert (tmp_path / ".claude/settings.json").read_text() == "{}"
