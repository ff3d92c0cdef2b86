"""Tiny projects, driven through the real command."""

import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from textwrap import dedent

READ_COMMAND = (
    'import json, re, sys\ncall = json.load(sys.stdin)\ncommand = call["tool_input"].get("command", "")\n'
)
DENY_LOOP = "for pattern in DENY:\n    if re.search(pattern, command):\n        sys.exit(2)\n"


@dataclass
class Run:
    status: int
    stdout: str
    stderr: str

    def __post_init__(self):
        # The last resort spares a user the traceback. It must not spare a test.
        assert "[internal-error]" not in self.stderr, self.stderr

    @property
    def json(self):
        return json.loads(self.stdout)

    @property
    def slug(self):
        return self.status, self.json["error"]["slug"]

    @property
    def rules(self):
        assert "error" not in self.json, self.stderr
        return {rule["id"]: rule for rule in self.json["rules"]}

    @property
    def verdicts(self):
        return {
            name: "/".join(filter(None, (rule["verdict"], rule["reason"])))
            for name, rule in self.rules.items()
        }


class Project:
    def __init__(self, root: Path):
        self.root = root
        root.mkdir(parents=True)

    def write(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(dedent(content).lstrip("\n"))
        return path

    def policy(self, name="guard", **keys):
        keys = {"name": name, "kind": "hook", "corpus": ["cases.jsonl"], **keys}
        lines = [f"{key} = {_toml(value)}" for key, value in keys.items() if value is not None]
        with (self.root / "rulerent.toml").open("a") as file:
            file.write("\n".join(["[[policy]]", *lines, ""]))
        return self

    def python_hook(self, body, head=READ_COMMAND, **keys):
        self.write("guard.py", head + dedent(body))
        return self.policy(**{"files": ["guard.py"], "run": "python3 -S guard.py", **keys})

    def deny_list(self, *patterns, then="", **keys):
        return self.python_hook(f"DENY = {list(patterns)!r}\n{DENY_LOOP}{dedent(then)}", **keys)

    def shell_command(self, body, **keys):
        self.write("guard.sh", "text=$(cat)\n" + dedent(body))
        return self.policy(**{"kind": "command", "files": ["guard.sh"], "run": "bash guard.sh", **keys})

    def cases(self, file="cases.jsonl", **by_label):
        """Each case's id is its input. `ok` stands for the label `pass`."""
        rows = [
            {"input": given, "label": "pass" if label == "ok" else label.replace("_", "-")}
            | ({"id": given} if isinstance(given, str) else {})
            for label, inputs in by_label.items()
            for given in inputs
        ]
        self.write(file, "".join(json.dumps(row) + "\n" for row in rows))
        return self

    def command(self, *arguments):
        return [sys.executable, "-m", "rulerent", *arguments, "-C", str(self.root)]

    def run(self, *arguments):
        done = subprocess.run(
            self.command(*arguments), capture_output=True, text=True, stdin=subprocess.DEVNULL
        )
        assert "Traceback (most" not in done.stderr, done.stderr
        return Run(done.returncode, done.stdout, done.stderr)

    def ablate(self, *arguments):
        return self.run("ablate", "--json", *arguments)

    def snapshot(self):
        return {path: path.read_bytes() for path in self.root.rglob("*") if path.is_file()}


def _toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {json.dumps(item)}" for key, item in value.items()) + "}"
    return json.dumps(value)
