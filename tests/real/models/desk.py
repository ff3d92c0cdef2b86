"""A user's machine: a HOME, a project, and a PATH with no agents but those of the scratch install."""

import json
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from real.agents.stage import Stage, drive, program

import rulerent

AGENTS = ("claude-code", "codex")
FILE = {"claude-code": "CLAUDE.md", "codex": "AGENTS.md"}
CODEX_CONFIG = """\
model_provider = "scripted"

[model_providers.scripted]
name = "scripted"
base_url = "{url}/v1"
env_key = "SCRIPTED_API_KEY"
wire_api = "responses"
"""
KEY = "dummy-key-of-the-test"
DONE = {"text": "done"}


@dataclass(frozen=True)
class Outcome:
    status: int
    stdout: str
    stderr: str
    requests: list[str]

    @property
    def json(self):
        assert self.stdout, self.stderr
        return json.loads(self.stdout)

    @property
    def marks(self) -> list[str]:
        """For each request, the words that begin with MARK_, as often as it has them."""
        found = (Counter(re.findall(r"MARK_([A-Z]+)", request)) for request in self.requests)
        return [" ".join(sorted(marks.elements())) for marks in found]


class Desk:
    def __init__(self, agent: str, root: Path, config: str = "") -> None:
        self.agent, self.stage = agent, Stage(agent, root)
        self.root, self.home, self.project = self.stage.root, self.stage.home, self.stage.project
        self.programs = {"claude": str(program("claude-code")), "codex": str(program("codex"))}
        for name, path in self.programs.items():
            (self.root / "bin" / name).symlink_to(path)
        (self.home / ".codex").mkdir()
        self.codex_config = CODEX_CONFIG
        self.env = {
            "HOME": str(self.home),
            "PATH": self.stage.path,
            "TMPDIR": str(self.root / "tmp"),
            "SHELL": "/bin/bash",
            "PYTHONPATH": str(Path(rulerent.__file__).parents[1]),
            "RULERENT_MANAGED_DIR": str(self.root / "managed"),
            "ANTHROPIC_API_KEY": KEY,
            "SCRIPTED_API_KEY": KEY,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        }
        self.write(
            {"rulerent.toml": f'[prose]\nmodel = "{agent}:"\nconcurrency = 2\ntimeout = 100\n{config}\n'}
        )

    def write(self, files: Mapping[str, str | dict]) -> None:
        """Names are relative to the project, or begin with `~/`."""
        for name, content in files.items():
            path = self.home / name[2:] if name.startswith("~/") else self.project / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(content if isinstance(content, str) else json.dumps(content))

    def shell(self, command: str) -> dict:
        if self.agent == "codex":
            return {
                "name": "exec",
                "input": f"text(await tools.exec_command({json.dumps({'cmd': command})}))",
            }
        return self.stage.shell_call(command)

    def ablate(self, plays: Mapping[str, list[dict]], *flags: str) -> Outcome:
        return self._run(["-m", "rulerent", "ablate", "--prose", "--yes", "--json", *flags], plays)

    def ask(self, turns: list[dict] | dict[str, list[dict]], *requests: dict, cwd: str = "") -> Outcome:
        stdin = json.dumps([{"ask": "Go."} | request for request in requests])
        plays = turns if isinstance(turns, dict) else {"": turns}
        return self._run([str(Path(__file__).with_name("ask.py"))], plays, stdin, cwd)

    def _run(self, arguments: list[str], plays: Mapping[str, list[dict]], stdin: str = "", cwd: str = ""):
        before = self._project_files()
        job = {
            "arguments": arguments,
            "plays": [{"when": when, "turns": turns} for when, turns in plays.items()],
            "stdin": stdin,
            "cwd": str(self.project / cwd),
            "env": self.env,
            "programs": self.programs,
            "codex_config": self.codex_config,
        }
        outcome = Outcome(**drive(Path(__file__).with_name("drive_rulerent.py"), job))
        assert "Traceback" not in outcome.stderr, outcome.stderr
        assert KEY not in outcome.stdout + outcome.stderr
        assert self._project_files() == before
        assert not list(self.home.rglob("*.jsonl")), "a transcript was left"
        assert not list(self.root.rglob("rulerent-*")), "a scratch folder was left"
        return outcome

    def _project_files(self) -> dict[Path, bytes]:
        paths = (path for path in self.project.rglob("*") if ".rulerent" not in path.parts)
        return {path: path.read_bytes() for path in paths if path.is_file()}
