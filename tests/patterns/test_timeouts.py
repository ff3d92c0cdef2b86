"""A catastrophic pattern is named, and earns neither itself nor another rule a verdict."""

import signal
import subprocess
import time
from pathlib import Path

import pytest

STUCK = [f"run {'a' * 50}! {number}" for number in range(30)]


def listed(project, *patterns, timeout=0.1):
    project.write("deny.txt", "\n".join(patterns))
    return project.policy(kind="patterns", files=["deny.txt"], named=True, timeout=timeout)


@pytest.mark.parametrize("flags", [(), ("--exhaustive",)])
def test_a_catastrophic_pattern_times_out(project, flags):
    # No case has the word after the repeat. A real program would hang all the same.
    listed(project, "slow|run (a+)+never", "wipe|wipe", "shadowed|! 7$", "idle|idle")
    run = project.cases(flag=["wipe", *STUCK]).ablate(*flags)
    assert run.verdicts == {
        "slow": "inconclusive/timeout",
        "wipe": "load-bearing",
        "shadowed": "inconclusive/timeout",
        "idle": "unmeasured/no-case",
    }
    assert "slow at deny.txt:1" in run.stderr
    assert len(run.json["baselines"][0]["left_out"]) == len(STUCK) - 1


def test_an_engine_that_cannot_be_interrupted_is_replaced(project):
    project.write("deny.txt", "slow|[a-z]+[0-9]{3}(x|y)\nwipe|wipe")
    project.policy(kind="patterns", files=["deny.txt"], named=True, timeout=0.1, dialect="posix")
    run = project.cases(flag=["wipe", {"text": "a" * 300_000 + " x"}]).ablate("--exhaustive")
    assert run.verdicts == {"slow": "inconclusive/timeout", "wipe": "load-bearing"}


def test_no_answer_to_any_case_is_an_error(project):
    assert listed(project, "slow|(a+)+$").cases(flag=STUCK[:1]).ablate().slug == (3, "baseline-failed")


@pytest.mark.skipif(not Path("/proc/self/stat").exists(), reason="finds the worker in /proc")
def test_an_interrupt_ends_the_worker(project):
    listed(project, "slow|(a+)+$", timeout=600).cases(flag=STUCK)
    process = subprocess.Popen(
        project.command("ablate"), preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    )
    while not (busy := busy_children(process.pid)):
        assert process.poll() is None
        time.sleep(0.05)
    process.send_signal(signal.SIGINT)
    assert process.wait(60) == 130
    assert not busy[0].exists()


def busy_children(parent):
    found = []
    for path in Path("/proc").glob("[0-9]*/stat"):
        try:
            fields = path.read_text().rpartition(")")[2].split()
        except OSError:
            continue
        if int(fields[1]) == parent and int(fields[11]) > 20:
            found.append(path)
    return found
