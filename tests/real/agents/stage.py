"""A fresh HOME and project, in which a real agent meets scripted hooks."""

import json
import os
import shlex
import shutil
import signal
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pytest

PROGRAMS = {
    "claude-code": "node_modules/@anthropic-ai/claude-code-linux-*/claude",
    "codex": "node_modules/@openai/codex-linux-*/vendor/*/bin/codex",
}
SETTINGS = {"claude-code": ".claude/settings.json", "codex": ".codex/hooks.json"}
SYSTEM_PATH = "/usr/bin:/bin"


def program(agent: str) -> Path:
    """Never one on PATH: that is somebody's own agent, of any version."""
    prefix = os.environ.get("RULERENT_REAL_PREFIX")
    if not prefix:
        pytest.fail("RULERENT_REAL_PREFIX is not set, so there is no agent to test. Run `make test-real`.")
    found = sorted(Path(prefix).resolve().glob(PROGRAMS[agent]))
    if not found:
        pytest.fail(f"{prefix} holds no {PROGRAMS[agent]}. Run `make test-real`, which installs it.")
    return found[0]


@cache
def namespace() -> list[str]:
    unshare = shutil.which("unshare", path=SYSTEM_PATH)
    words = [unshare, "--map-root-user", "--net", "--mount"] if unshare else []
    works = words and subprocess.run([*words, "true"], capture_output=True).returncode == 0
    return words if works else []


def drive(driver: Path, job: dict):
    """Runs a driver on a job, with an empty environment and, where that is possible, with loopback alone."""
    with subprocess.Popen(
        [*namespace(), sys.executable, "-B", str(driver)],
        env={"PATH": SYSTEM_PATH},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    ) as process:
        try:
            stdin = json.dumps(job | {"has_namespace": bool(namespace())})
            stdout, stderr = process.communicate(stdin, timeout=300)
        except BaseException:
            os.killpg(process.pid, signal.SIGKILL)
            raise
    assert process.returncode == 0, stderr
    return json.loads(stdout)


@dataclass(frozen=True)
class Run:
    events: list[dict]
    requests: list[str]
    """All that the model was sent, a turn at a time."""


class Stage:
    def __init__(self, agent: str, root: Path) -> None:
        self.agent = agent
        self.root = root.resolve()
        self.home, self.project = self.root / "home", self.root / "my project"
        self.settings = self.project / SETTINGS[agent]
        self.path = f"{self.root / 'bin'}:{SYSTEM_PATH}"
        for folder in (
            self.home,
            self.settings.parent,
            *(self.root / name for name in ("bin", "log", "tmp")),
        ):
            folder.mkdir(parents=True)
        (self.home / ".bash_profile").write_text(f"export PATH={shlex.quote(self.path)}\n")
        self.install("stub", f'echo "$1" >> {self.log("stub")}\necho "output of $1"')
        env = {"HOME": str(self.home), "PATH": SYSTEM_PATH}
        subprocess.run(["git", "init", "-q"], cwd=self.project, env=env, check=True)

    def install(self, name: str, script: str) -> str:
        path = self.root / "bin" / name
        path.write_text(f"#!/bin/sh\n{script}\n")
        path.chmod(0o755)
        return shlex.quote(str(path))

    def log(self, name: str) -> str:
        return shlex.quote(str(self.root / "log" / name))

    def logged(self, name: str) -> list[str]:
        path = self.root / "log" / name
        return [line for line in path.read_text().splitlines() if line] if path.exists() else []

    def recorder(self, name: str) -> dict:
        """A hook that logs its payloads, each in one write, since hooks may run at the same time."""
        return {"type": "command", "command": f'printf "%s\\n" "$(cat)" >> {self.log(name)}'}

    def payloads(self, name: str) -> list[dict]:
        return [json.loads(line) for line in self.logged(name)]

    def shell_call(self, command: str) -> dict:
        if self.agent == "codex":
            return {"name": "exec_command", "input": {"cmd": command}}
        return {"name": "Bash", "input": {"command": command}}

    def run(self, hooks: dict | bytes, calls: Sequence[dict] = (), prompts: Sequence[str] = ("go",)) -> Run:
        """`hooks` is the value of that key in the settings, or the whole file."""
        self.settings.write_bytes(
            hooks if isinstance(hooks, bytes) else json.dumps({"hooks": hooks}).encode()
        )
        job = {
            "agent": self.agent,
            "program": str(program(self.agent)),
            "home": str(self.home),
            "project": str(self.project),
            "tmp": str(self.root / "tmp"),
            "path": self.path,
            "calls": list(calls),
            "prompts": list(prompts),
        }
        return Run(**drive(Path(__file__).with_name("drive.py"), job))
