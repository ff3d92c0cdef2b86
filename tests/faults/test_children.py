"""Hooks that hang, flood, leave children or write to their own folder, and runs that die under them."""

import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from faults.lab import running
from waiting import until

from rulerent.workspace import keeper, process
from rulerent.workspace.process import Runner

# Each waits for its children's ids to be on file. All of it happens once, when the rule `lima` is gone.
ONCE = """
import os, subprocess, time
def note(pid): os.write(os.open('OUTSIDE/pids', os.O_WRONLY | os.O_APPEND | os.O_CREAT), b'%d ' % pid)
def start(**keys): note(subprocess.Popen(['sleep', '300'], **keys).pid)
def daemon():
    if not (first := os.fork()):
        os.setsid(); os.chdir('/')
        if second := os.fork():
            note(second); os._exit(0)
        os.closerange(0, 64); time.sleep(300); os._exit(0)
    os.waitpid(first, 0)
def is_first():
    try: return not os.mkdir('OUTSIDE/begun')
    except FileExistsError: return False
if 'li' + 'ma' not in DENY and is_first():
    start(); start(env={'PATH': os.environ['PATH']}); start(start_new_session=True); daemon()
"""
HANG = """
    note(os.getpid()); open('OUTSIDE/parent', 'w').write(str(os.getppid())); os.mkdir('OUTSIDE/hung')
    time.sleep(300)
"""


def when_hung(project, act):
    def meanwhile(rulerent):
        until(lambda: (project.outside / "hung").exists() or rulerent.poll() is not None)
        assert len(running(map(int, (project.outside / "pids").read_text().split()))) == 5
        act(rulerent)

    return project.faulted(meanwhile=meanwhile)


def keepers(project):
    listed = ["ps", "-ww", "-o", "pid=", "-o", "args=", "-p", ",".join(map(str, project.pids))]
    rows = subprocess.run(listed, capture_output=True, text=True).stdout.splitlines()
    return [int(row.split()[0]) for row in rows if "keeper.py" in row]


@pytest.mark.parametrize("warm", [True, False])
def test_children_that_leave_their_group_end_with_the_run(lab, warm):
    project = lab("ablate", extra=ONCE, warm=warm)
    run = project.faulted()
    assert len((project.outside / "pids").read_text().split()) == 4 and run.status == 0
    assert running(project.programs()) == []


@pytest.mark.parametrize("warm", [True, False])
@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGTERM])
def test_a_hung_hook_and_its_children_end_with_rulerent(lab, warm, stop):
    project = lab("ablate", extra=ONCE + HANG, timeout=300, warm=warm)
    when_hung(project, lambda rulerent: rulerent.send_signal(stop))
    until(lambda: not running(project.programs()))


def test_a_hung_fork_ends_though_its_warm_process_is_killed(lab):
    project = lab("ablate", extra=ONCE + HANG, timeout=300)
    run = when_hung(project, lambda _: os.kill(int((project.outside / "parent").read_text()), signal.SIGKILL))
    assert run.verdicts == {one["id"]: run.verdicts[one["id"]] for one in project.clean()[0][1]["rules"]}
    assert (run.status, running(project.programs())) == (0, [])


def test_the_next_run_ends_them_where_the_keeper_was_killed_too(lab):
    project = lab("ablate", extra=ONCE + HANG, timeout=300, warm=False)

    def kill_both(rulerent):
        [pid] = keepers(project)
        os.kill(pid, signal.SIGKILL)
        rulerent.kill()

    when_hung(project, kill_both)
    assert len(running(project.programs())) >= 5
    assert project.run().status == 0
    until(lambda: not running(project.programs()))
    assert not list(project.scratch.iterdir())


def test_the_programs_of_another_runner_are_spared(tmp_path):
    one, other = Runner(), Runner()
    resident = other.keep(["cat"], tmp_path, os.environ)
    one.run(["true"], b"", tmp_path, os.environ, 60)
    one.stop()
    resident.write(b"alive")
    assert resident.read(process.time.monotonic() + 60) == b"alive"
    other.stop()


def test_a_stranger_that_has_got_the_id_of_a_hook_is_spared():
    ended = subprocess.Popen(["true"])
    ended.wait()
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, start_new_session=True) as stranger:
        ended.pid = stranger.pid
        process._signal(ended, signal.SIGKILL)
    assert stranger.returncode == 0


def test_where_there_is_no_proc_ps_finds_them():
    """In a namespace, where it can see no process but the test's."""
    alone = ["unshare", "-rpf", "--mount-proc"]
    if not shutil.which("unshare") or subprocess.run([*alone, "true"], capture_output=True).returncode:
        pytest.skip("no namespaces here")
    code = """
import subprocess, keeper
names = ("ours.1.", "ours.10.", "other.1.")
started = [subprocess.Popen(["/bin/sleep", "300"], env={keeper.VARIABLE: name}) for name in names]
keeper.sys.platform = "darwin"
keeper.end_strays("ours.1.")
print([one.poll() for one in started])
"""
    folder = Path(shutil.copy(keeper.__file__, Path.home())).parent
    done = subprocess.run([*alone, sys.executable, "-c", code], cwd=folder, capture_output=True, text=True)
    assert done.stdout == "[-9, None, None]\n", done.stderr


MISCHIEF = {
    "hangs": ("sleep 300", "inconclusive/timeout"),
    "floods": ("yes", "inconclusive/crash"),
    "floods stderr from a child": ("(yes >&2 &) ; sleep 300", "inconclusive/crash"),
    "rewrites itself": ("trap 'echo exit > guard.sh; echo x > cases.jsonl' EXIT", "load-bearing"),
    "removes its folder": ("trap 'rm -r ./guard.sh ./rulerent.toml ./.git' EXIT", "load-bearing"),
    "locks its folder": ("mkdir -p a/b; touch a/b/c; chmod 0 a/b a", "load-bearing"),
    "nests folders": ("mkdir -p $(printf 'deep/%.0s' {1..1200})", "load-bearing"),
}


@pytest.mark.parametrize("mischief", MISCHIEF)
def test_a_hook_that_misbehaves_harms_nothing(lab, mischief):
    code, verdict = MISCHIEF[mischief]
    extra = f"echo $$ >> OUTSIDE/pids\nif [[ $text == lima && ${{DENY[*]}} != *lim[a]* ]]; then {code}; fi"
    project = lab("ablate", ["command"], extra, timeout=3 if mischief == "hangs" else 60)
    run = project.run()
    assert (run.verdicts["lima"], run.status) == (verdict, int(verdict != "load-bearing"))
    assert run.verdicts["kilo"] == "load-bearing"
    assert (project.files(), running(project.programs())) == (project.before, [])
    assert not list(project.scratch.iterdir())
