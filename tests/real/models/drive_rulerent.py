"""Runs rulerent beside the scripted model: a job as JSON on stdin, what happened as JSON on stdout.

It is a program of its own so that rulerent, the agent and the server share a private network namespace.
"""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "agents"))

from drive import furnish_namespace
from scripted_model import scripted_model


def player(plays: list[dict]):
    """Follows the first play whose `when` is in the request, as far as the conversation has come."""

    def turn(body: str) -> dict:
        turns = next(play["turns"] for play in plays if play["when"] in body)
        return turns[min(len(set(re.findall(r'"call_\d+"', body))), len(turns) - 1)]

    return turn


def main() -> None:
    job = json.load(sys.stdin)
    if job["has_namespace"]:
        furnish_namespace()
    # Any other would be somebody's own agent.
    found = {name: shutil.which(name, path=job["env"]["PATH"]) for name in ("claude", "codex")}
    assert {name: str(Path(path).resolve()) for name, path in found.items()} == job["programs"], found
    with scripted_model(player(job["plays"])) as (url, requests):
        Path(job["env"]["HOME"], ".codex/config.toml").write_text(job["codex_config"].replace("{url}", url))
        done = subprocess.run(
            [sys.executable, "-B", *job["arguments"]],
            cwd=job["cwd"],
            env=job["env"] | {"ANTHROPIC_BASE_URL": url},
            input=job["stdin"],
            capture_output=True,
            text=True,
        )
    outcome = {"status": done.returncode, "stdout": done.stdout, "stderr": done.stderr, "requests": requests}
    json.dump(outcome, sys.stdout)


if __name__ == "__main__":
    main()
