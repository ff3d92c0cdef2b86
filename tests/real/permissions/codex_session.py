"""A live Codex session whose commands name only stubs, each of which tells whether it ran in the sandbox."""

import json
import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path

from real.agents.stage import Stage, drive, program

from rulerent.agents.launch import Launch

STUBS = ("foo", "bar", "baz", "git", "npm", "rm", "sudo", "env", "timeout", "bash", "sh", "zsh", "xargs")


class Session:
    def __init__(self, root: Path) -> None:
        self.stage = stage = Stage("codex", root)
        self.bin, self.project, self.home = stage.root / "bin", stage.project, stage.home
        (self.home / ".codex").mkdir()
        # The sandbox may leave /tmp open, but never a project's .git.
        probe = shlex.quote(str(self.project / ".git" / "probe"))
        for name in STUBS:
            stage.install(name, f"if true 2>&- > {probe}; then echo STUB_FREE; else echo STUB_HELD; fi >&2")

    def launch(self, cwd: str = "") -> Launch:
        home = self.home
        return Launch(self.project / cwd, self.project, home, True, home / ".claude", home / ".codex", home)

    def write(self, files: Mapping[str, str | bytes]) -> None:
        """Names are relative to the project, or begin with `~/`."""
        for name, content in files.items():
            path = self.home / name[2:] if name.startswith("~/") else self.project / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())

    def trust(self, level: str) -> str:
        return f"projects.{json.dumps(str(self.project))}.trust_level = {json.dumps(level)}\n"

    def run(self, inputs: Sequence[dict], options: Sequence[str] = (), cwd: str = "") -> dict:
        job = {
            "program": str(program("codex")),
            "home": str(self.home),
            "cwd": str(self.project / cwd),
            "tmp": str(self.stage.root / "tmp"),
            "path": self.stage.path,
            "calls": [{"name": "exec_command", "input": given} for given in inputs],
            # The sandbox briefly puts a .git into /tmp if that is open, and other tests would see it.
            "options": ["--config=sandbox_workspace_write.exclude_slash_tmp=true", *options],
        }
        return drive(Path(__file__).with_name("codex_drive.py"), job)

    def decisions(self, inputs: Sequence[dict], cwd: str = "") -> list[str]:
        run = self.run(inputs, cwd=cwd)
        if not run["started"]:
            assert "rror" in run["stderr"], run["stderr"]
            return ["startup_error"] * len(inputs)
        assert len(run["outputs"]) == len(inputs), run["stderr"]
        return [_decision(output) for output in run["outputs"]]


def _decision(output: str) -> str:
    """`ran` where the shell started, but no stub did."""
    if "STUB_" in output:
        return "allow" if "STUB_FREE" in output else "sandboxed"
    if "approval request failed" in output:
        return "ask"
    if "Rejected(" in output or output.startswith("approval policy is"):
        return "deny"
    assert "Process exited" in output and "bwrap" not in output, output
    return "ran"
