"""A fresh HOME and project, in which the real Claude Code decides scripted calls."""

import json
import re
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from real.agents.stage import SYSTEM_PATH, drive, program

from rulerent.agents.launch import Launch

FILES = """
    project/a.txt project/b.md project/.env project/.env.local project/sub/b.txt project/sub/.env
    project/src/m.py project/src/deep/k1.txt project/sub/src/m.py project/secrets/key.pem
    outside/o.txt outside/.env home/h.txt home/notes/n.md
"""
LINKS = {"project/to-env": "project/.env", "project/to-outside": "outside"}

# Claude Code hands every shell line to this program. It runs none of the scripted ones, so no call changes
# the files or the folder in which the next is judged.
SHELL_PREFIX = """#!/bin/sh
case "$1" in "stage-hook "[0-9]|stage-mcp) exec /bin/sh -c "$1";; esac
"""
NEEDED_BY_THE_AGENT = {"bash", "sh", "git", "cat"}
MCP_SERVER = """
import json, sys
tools = [{"name": name, "inputSchema": {"type": "object"}} for name in ("get_a", "put_a")]
info = {"name": "stub", "version": "1"}
for line in sys.stdin:
    request = json.loads(line)
    result = {
        "initialize": {"protocolVersion": "2024-11-05", "capabilities": {"tools": {}}, "serverInfo": info},
        "tools/list": {"tools": tools},
    }.get(request.get("method"), {"content": []})
    if "id" in request:
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)
"""


@dataclass
class Setup:
    """`{root}` in any string stands for the stage's folder."""

    settings: dict[str, dict | bytes] = field(default_factory=dict)
    mode: str | None = "default"
    trusted: bool = True
    cwd: str = "project"
    servers: Sequence[str] = ()
    arguments: Sequence[str] = ()


@dataclass(frozen=True)
class Answer:
    decision: str
    """allow, ask, deny, or `invalid` for a call that was turned down before any rule was consulted."""
    detail: str


class ClaudeStage:
    def __init__(self, root: Path, setup: Setup) -> None:
        self.root, self.setup = root.resolve(), setup
        self.home, self.project = self.root / "home", self.root / "project"
        self.flag = self.root / "outside/flag.json" if "flag" in setup.settings else None
        self.launch = Launch(
            self.root / setup.cwd,
            self.project,
            self.home,
            True,
            self.home / ".claude",
            self.home / ".codex",
            self.root / "managed",
        )
        self.tools: list[str] = []
        self._furnish()

    def filled(self, value):
        return json.loads(json.dumps(value).replace("{root}", str(self.root)))

    def write(self, name: str, content: str | bytes) -> Path:
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def _furnish(self) -> None:
        for name in [*FILES.split(), "tmp/.keep"]:
            self.write(name, "x\n")
        for name, target in LINKS.items():
            (self.root / name).symlink_to(self.root / target)
        self.write("bin/stage-prefix", SHELL_PREFIX).chmod(0o755)
        self.write(
            "bin/stage-hook", f'#!/bin/sh\nprintf "%s %s\\n" "$1" "$(cat)" >> {self.root}/hooks.log\n'
        ).chmod(0o755)
        self.write("bin/stage-mcp", f"#!{sys.executable}{MCP_SERVER}").chmod(0o755)
        env = {"HOME": str(self.home), "PATH": SYSTEM_PATH}
        subprocess.run(["git", "init", "-q"], cwd=self.project, env=env, check=True)
        projects = {str(self.project): {"hasTrustDialogAccepted": self.setup.trusted}}
        self.write("home/.claude.json", json.dumps({"projects": projects}))
        names = {
            "user": "home/.claude/settings.json",
            "project": "project/.claude/settings.json",
            "local": "project/.claude/settings.local.json",
            "flag": "outside/flag.json",
        }
        for scope, content in self.setup.settings.items():
            text = content if isinstance(content, bytes) else json.dumps(self.filled(content))
            self.write(names.get(scope, scope), text)

    def _arguments(self) -> list[str]:
        words = ["--permission-mode", self.setup.mode] if self.setup.mode else []
        if self.flag:
            words += ["--settings", str(self.flag)]
        if self.setup.servers:
            servers = {name: {"command": "stage-mcp"} for name in self.setup.servers}
            words += ["--mcp-config", json.dumps({"mcpServers": servers})]
        return words + self.filled(list(self.setup.arguments))

    def answers(self, calls: Sequence[tuple[str, dict]]) -> list[Answer]:
        self._install_stubs(calls)
        events = self._events([{"name": tool, "input": self.filled(fields)} for tool, fields in calls])
        self.tools = next(event["tools"] for event in events if event.get("subtype") == "init")
        found: dict[str, Answer] = {}
        for event in events:
            if event["type"] == "control_request":
                request = event["request"]
                detail = f"{request.get('decision_reason_type')}: {request.get('decision_reason')}"
                found[request["tool_use_id"]] = Answer("ask", detail)
            elif event["type"] == "user" and "tool_use_id" in (block := event["message"]["content"][0]):
                found.setdefault(block["tool_use_id"], _answer(event, str(block["content"])))
        missing = Answer("invalid", "no result")
        return [found.get(f"call_{number}", missing) for number in range(len(calls))]

    def hook_runs(self) -> set[tuple[str, str]]:
        """The argument of each `stage-hook` that ran, with the id of the call."""
        log = self.root / "hooks.log"
        lines = log.read_text().splitlines() if log.exists() else []
        return {(name, json.loads(data)["tool_use_id"]) for name, data in (x.split(" ", 1) for x in lines)}

    def _install_stubs(self, calls: Sequence[tuple[str, dict]]) -> None:
        """A second fence behind the shell prefix: every word that could name a program names a stub."""
        text = " ".join(fields.get("command", "") for _, fields in calls)
        for name in set(re.findall(r"[A-Za-z][\w.-]*", text)) - NEEDED_BY_THE_AGENT:
            self.write(f"bin/{name}", "#!/bin/sh\n").chmod(0o755)
        self.write("home/.bash_profile", f"export PATH={self.root / 'bin'}:{SYSTEM_PATH}\n")

    def _events(self, calls: list[dict]) -> list[dict]:
        job = {
            "program": str(program("claude-code")),
            "arguments": self._arguments(),
            "cwd": str(self.launch.cwd),
            "calls": calls,
            "env": {
                "HOME": str(self.home),
                "PATH": f"{self.root / 'bin'}:{SYSTEM_PATH}",
                "TMPDIR": str(self.root / "tmp"),
                "SHELL": "/bin/bash",
                "CLAUDE_CODE_SHELL_PREFIX": str(self.root / "bin/stage-prefix"),
            },
        }
        events = drive(Path(__file__).with_name("claude_driver.py"), job)
        assert events
        return events


def _answer(event: dict, text: str) -> Answer:
    verdict = (event.get("tool_result_meta") or [{}])[0].get("permission_decision") or {}
    if verdict.get("decision") == "accept":
        return Answer("allow", str(verdict))
    is_denial = "denied by your permission settings" in text or "No such tool available" in text
    return Answer("deny" if verdict or is_denial else "invalid", text)
