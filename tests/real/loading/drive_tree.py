"""Starts one real agent in a given tree: a job as JSON on stdin, the requests as JSON on stdout.

Like the driver it borrows from, it is a program so that it can have a private network and private mounts.
"""

import json
import subprocess
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "agents"))

from drive import furnish_namespace
from scripted_model import scripted_model

CODEX_SETTINGS = (
    'model="gpt-5.5"',
    'model_provider="scripted"',
    "check_for_update_on_startup=false",
    "analytics.enabled=false",
    "feedback.enabled=false",
    "features.plugins=false",
    "features.apps=false",
    "features.shell_snapshot=false",
    'model_providers.scripted={{name="scripted",base_url="{url}/v1",env_key="SCRIPTED_KEY",wire_api="responses"}}',
)


def claude_code(url: str) -> tuple[list[str], dict[str, str]]:
    env = {
        "ANTHROPIC_API_KEY": "dummy",
        "ANTHROPIC_BASE_URL": url,
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    }
    return ["-p", "go", "--permission-mode", "default", "--no-session-persistence"], env


def codex(url: str) -> tuple[list[str], dict[str, str]]:
    settings = [word for setting in CODEX_SETTINGS for word in ("-c", setting.format(url=url))]
    return ["exec", "--ephemeral", "--skip-git-repo-check", *settings, "go"], {"SCRIPTED_KEY": "dummy"}


def main() -> None:
    job = json.load(sys.stdin)
    if job["has_namespace"]:
        furnish_namespace()
        # The mount is private to this process and its children: the machine's /etc is hidden, not changed.
        if job["etc"]:
            subprocess.run(["mount", "--bind", job["etc"], "/etc"], check=True)
    with scripted_model(job["calls"]) as (url, requests):
        words, env = {"claude-code": claude_code, "codex": codex}[job["agent"]](url)
        done = subprocess.run(
            [job["program"], *words],
            cwd=job["cwd"],
            env=env | {"HOME": job["home"], "TMPDIR": job["tmp"], "PATH": "/usr/bin:/bin"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
        )
    json.dump({"requests": requests, "stderr": done.stderr}, sys.stdout)


if __name__ == "__main__":
    main()
