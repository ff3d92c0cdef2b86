"""What a program can do in the sandbox, and what it can make rulerent do from outside."""

import fcntl
import os
import select
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from copies import borrow

from rulerent.workspace.scratch import open_workspace

CONNECT = "python3 -Sc 'import socket; socket.socket(socket.{}).connect({})'"
GRANTED = [
    "echo x > new && echo x > ~/new && echo x > $TMPDIR/new",
    "cat node_modules/left-pad/index.js",
]


def shell(workspace, copy, line, **env):
    env = workspace.environment_in(copy) | env
    return workspace.run(copy, ["/bin/sh", "-c", line], b"", copy.root, env, 60)


def script(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return path


def add_to_path(monkeypatch, *folders):
    monkeypatch.setenv("PATH", os.pathsep.join([*map(str, folders), os.environ["PATH"]]))


@pytest.fixture
def addresses():
    # A socket's path must be short.
    with (
        tempfile.TemporaryDirectory(dir="/tmp") as folder,
        socket.socket() as tcp,
        socket.socket(socket.AF_UNIX) as named,
        socket.socket(socket.AF_UNIX) as abstract,
    ):
        for server, address in (tcp, ("127.0.0.1", 0)), (named, f"{folder}/s"), (abstract, f"\0{folder}"):
            server.bind(address)
            server.listen()
        yield [
            ("AF_INET", f'("127.0.0.1", {tcp.getsockname()[1]})'),
            ("AF_UNIX", f'"{folder}/s"'),
            ("AF_UNIX", f'"\\0{folder}"'),
        ]


@pytest.mark.parametrize("sandboxed", [False, True])
def test_what_works_without_it_is_refused_in_it(
    project, tmp_path, private_home, addresses, monkeypatch, sandboxed
):
    project.write("node_modules/left-pad/index.js", "code")
    project.write(".git/config", "token")
    secrets = [private_home / name for name in (".ssh/key", ".local/share/key", "bait/key")]
    for secret in secrets:
        secret.parent.mkdir(parents=True, exist_ok=True)
        secret.write_text("key")
    tool = script(private_home / ".local/bin/tool", "")
    (project.root / "data").symlink_to(secrets[0])
    (project.root / "bin").symlink_to(secrets[2].parent)
    (project.root / "tools").mkdir()
    (project.root / "tools/key").symlink_to(secrets[0])
    add_to_path(monkeypatch, tool.parent, project.root / "bin", project.root / "tools", private_home)
    refused = [
        *(CONNECT.format(*address) for address in addresses),
        *(f"cat '{secret}'" for secret in secrets),
        "cat data",
        f"cat '{project.root}/.git/config'",
        f"echo x > '{project.root}/new'",
        f"echo x >> '{tool}'",
        "echo x >> node_modules/left-pad/index.js",
        f"test -e /proc/{os.getpid()}",
    ]
    with open_workspace(project.root, [], sandboxed=sandboxed) as workspace, borrow(workspace, True) as copy:
        works = [line for line in (*GRANTED, *refused) if shell(workspace, copy, line).status == 0]
        shell(workspace, copy, f"echo x > '{tmp_path}/beside'")
    assert works == (GRANTED if sandboxed else GRANTED + refused)
    assert (tmp_path / "beside").exists() != sandboxed


def test_it_has_no_hold_on_the_kernel_or_on_the_report_of_bubblewrap(project):
    with open_workspace(project.root, [], sandboxed=True) as workspace, borrow(workspace, True) as copy:
        line = "ls /proc/1/fd; grep CapEff /proc/self/status; grep -o ' /proc r.' /proc/self/mountinfo"
        said = shell(workspace, copy, f"({line}) > /dev/stdout").stdout
    assert said.split() == ["0", "1", "2", "CapEff:", "0" * 16, "/proc", "ro"]


def test_a_tool_in_the_home_finds_its_own_files(project, private_home, monkeypatch):
    venv = private_home / ".local/share/pipx/venvs/tool"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    (next(venv.glob("lib/*/site-packages")) / "own.py").write_text("print('found')")
    script(venv / "bin/tool", f"exec {venv}/bin/python -m own")
    (private_home / "bin").mkdir()
    (private_home / "current").symlink_to(venv)
    (private_home / "bin/tool").symlink_to("../current/bin/tool")
    add_to_path(monkeypatch, private_home / "bin")
    with open_workspace(project.root, [], sandboxed=True) as workspace, borrow(workspace, True) as copy:
        assert shell(workspace, copy, "tool").stdout == "found\n"


def test_a_shim_runs_no_code_of_the_project_outside(project, private_home, tmp_path, monkeypatch):
    script(project.root / "pinned", f"touch '{tmp_path}/ran'; echo /bin/true")
    (private_home / "default").write_text("/bin/false\n")
    script(private_home / "manager/shims/python3", "./pinned")
    script(private_home / "manager/shims/node", "cat ~/default")
    add_to_path(monkeypatch, private_home / "manager/shims")
    with open_workspace(project.root, [], sandboxed=True) as workspace, borrow(workspace, True) as copy:
        finished = shell(workspace, copy, "python3; echo $?; node; echo $?")
    assert (finished.stdout, finished.stderr) == ("0\n1\n", "")
    assert not (tmp_path / "ran").exists()


def test_bubblewrap_gets_neither_a_variable_nor_its_program_from_the_project(project, tmp_path, monkeypatch):
    script(project.root / "bin/bwrap", f"touch '{tmp_path}/ran'")
    add_to_path(monkeypatch, project.root / "bin")
    with open_workspace(project.root, [], sandboxed=True) as workspace, borrow(workspace, True) as copy:
        shell(workspace, copy, ":", LD_DEBUG="libs", LD_DEBUG_OUTPUT=f"{tmp_path}/ran")
    assert not list(tmp_path.glob("ran*"))


@pytest.mark.parametrize("then", ["", "yes"], ids=["ends", "is cut off"])
def test_no_child_outlives_a_trial(project, then):
    line = f"exec 9>held; flock 9; setsid sleep 600 >/dev/null 2>&1 & {then}"
    with open_workspace(project.root, [], sandboxed=True) as workspace, borrow(workspace, True) as copy:
        shell(workspace, copy, line)
        with (copy.root / "held").open() as held:
            fcntl.flock(held, fcntl.LOCK_EX | fcntl.LOCK_NB)


def test_no_child_outlives_a_killed_run(project, tmp_path):
    code = (
        "import sys, pathlib; from rulerent.workspace.scratch import open_workspace\n"
        "with open_workspace(pathlib.Path(sys.argv[1]), [], sandboxed=True) as w:\n"
        "    copy = w.attempt(lambda copy: copy, True)\n"
        "    __import__('os').mkfifo(copy.root / 'alive'); print(copy.root / 'alive', flush=True)\n"
        "    line = 'setsid sh -c \"echo up; exec sleep 600\" > alive & wait'\n"
        "    w.run(copy, ['sh', '-c', line], b'', copy.root, w.environment_in(copy), 600)"
    )
    command, env = [sys.executable, "-c", code, project.root], {**os.environ, "TMPDIR": str(tmp_path)}
    with (
        subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=env) as run,
        Path(run.stdout.readline().strip()).open() as alive,
    ):
        assert alive.readline() == "up\n"
        run.kill()
        assert select.select([alive], [], [], 60)[0]


PLANTS = [
    "rm -r deep/er; ln -s $OUT deep/er",
    "rm deep/er/rules; ln -s $OUT/rules deep/er/rules",
    "rm -r .git; ln -s $OUT .git",
    "rm -r ~/.claude; ln -s $OUT ~/.claude",
    "rm -rf $HOME $TMPDIR $MARKS; ln -s $OUT $HOME; ln -s $OUT $TMPDIR; ln -s $OUT/rules $MARKS",
    'cd ../..; mv project gone; ln -s $OUT project; mv "$OLDPWD" gone; ln -s $OUT "$OLDPWD"',
]


def test_a_planted_link_leads_rulerent_nowhere(project, tmp_path):
    # So many that a plain copy is only looked at in part.
    for name in ("deep/er/rules", *(f"many/{number}" for number in range(300))):
        project.write(name, "original")
    outside = tmp_path / "outside"
    for name in ("rules", "HEAD", f"{project.root.name}/file"):
        script(outside / name, "mine")
    before = {path: path.lstat().st_ctime_ns for path in outside.rglob("*")}
    with open_workspace(project.root, [], sandboxed=True) as workspace:
        for line in PLANTS:
            with borrow(workspace, False) as copy:
                shell(workspace, copy, line, OUT=str(outside), MARKS=str(copy.marks))
                assert not copy.marks.is_symlink()
            copy.place({"deep/er/rules": line.encode(), ".git/HEAD": line.encode()})
            assert {path: path.lstat().st_ctime_ns for path in outside.rglob("*")} == before, line


@pytest.mark.parametrize(
    "keys",
    [
        {"files": ["hooks/guard.sh"], "run": "true"},
        {"files": [".git/guard.sh"], "run": "true"},
        {"files": ["guard.sh"], "settings": "hooks/settings.json"},
    ],
)
def test_a_policy_cannot_bring_a_file_in_from_outside(project, tmp_path, keys):
    for folder in (tmp_path / "outside", project.root / ".git", project.root):
        script(folder / "guard.sh", "if [[ $1 == *sudo* ]]; then exit 2; fi")
    (tmp_path / "outside/settings.json").write_text("{}")
    (project.root / "hooks").symlink_to(tmp_path / "outside")
    assert project.policy(sandbox=True, **keys).cases(ok=["ls"]).ablate().slug == (2, "outside-project")
