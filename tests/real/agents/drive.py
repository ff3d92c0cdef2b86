"""Runs one real agent against the scripted model: a job as JSON on stdin, what happened as JSON on stdout.

This is a program of its own so that it, the server and the agent can share a private network namespace.
"""

import fcntl
import json
import socket
import struct
import subprocess
import sys
from pathlib import Path

from scripted_model import scripted_model

SIOCSIFFLAGS, UP_AND_RUNNING = 0x8914, 0x41

CLAUDE_OPTIONS = (
    "-p --input-format stream-json --output-format stream-json --verbose --permission-prompt-tool stdio"
)
CODEX_CONFIG = """\
model = "gpt-5.5"
model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
features.plugins = false
features.apps = false
features.shell_snapshot = false
projects.{project}.trust_level = "trusted"

[model_providers.scripted]
name = "scripted"
base_url = "{url}/v1"
env_key = "SCRIPTED_KEY"
wire_api = "responses"
"""


def furnish_namespace() -> None:
    with socket.socket() as handle:
        fcntl.ioctl(handle, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", UP_AND_RUNNING))
    # Machine-wide settings would add their own hooks and rules to the experiment.
    for folder in ("/etc/claude-code", "/etc/codex"):
        if Path(folder).is_dir():
            subprocess.run(["mount", "-t", "tmpfs", "none", folder], check=True)


def run_claude_code(job: dict, url: str, env: dict[str, str]) -> list[dict]:
    trust = {"projects": {job["project"]: {"hasTrustDialogAccepted": True}}}
    Path(job["home"], ".claude.json").write_text(json.dumps(trust))
    Path(job["home"], ".claude").mkdir()
    permissions = {"permissions": {"allow": ["Bash(stub *)", "Edit", "Write"]}}
    Path(job["home"], ".claude", "settings.json").write_text(json.dumps(permissions))
    words = [job["program"], "--permission-mode", "default"]
    return converse(words, job["project"], env, url, job["prompts"])


def converse(words: list[str], cwd: str, env: dict[str, str], url: str, prompts: list[str]) -> list[dict]:
    """The events of a session of Claude Code, in which all that it asks is refused."""
    env = env | {
        "ANTHROPIC_API_KEY": "dummy",
        "ANTHROPIC_BASE_URL": url,
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "ENABLE_TOOL_SEARCH": "false",
    }
    waiting = iter(prompts)
    events = []
    with subprocess.Popen(
        [words[0], *CLAUDE_OPTIONS.split(), *words[1:]],
        cwd=cwd,
        env=env,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as agent:

        def send(message: dict) -> None:
            print(json.dumps(message), file=agent.stdin, flush=True)

        def send_next_prompt() -> None:
            if (prompt := next(waiting, None)) is None:
                agent.stdin.close()
            else:
                send({"type": "user", "message": {"role": "user", "content": prompt}})

        send_next_prompt()
        for line in agent.stdout:
            events.append(event := json.loads(line))
            if event["type"] == "control_request":
                refusal = {"behavior": "deny", "message": "The user declined."}
                response = {"subtype": "success", "request_id": event["request_id"], "response": refusal}
                send({"type": "control_response", "response": response})
            elif event["type"] == "result":
                send_next_prompt()
    return events


def run_codex(job: dict, url: str, env: dict[str, str]) -> list[dict]:
    codex_home = Path(job["home"], ".codex")
    codex_home.mkdir()
    (codex_home / "config.toml").write_text(CODEX_CONFIG.format(project=json.dumps(job["project"]), url=url))
    # Codex's own sandbox cannot start on every machine, and the script calls only stubs.
    options = "exec --json --dangerously-bypass-hook-trust --sandbox danger-full-access"
    events = []
    for prompt in job["prompts"]:
        done = subprocess.run(
            [job["program"], *options.split(), prompt],
            cwd=job["project"],
            env=env | {"CODEX_HOME": str(codex_home), "SCRIPTED_KEY": "dummy"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            text=True,
            check=True,
        )
        events += map(json.loads, done.stdout.splitlines())
    return events


def main() -> None:
    job = json.load(sys.stdin)
    if job["has_namespace"]:
        furnish_namespace()
    env = {"HOME": job["home"], "PATH": job["path"], "TMPDIR": job["tmp"], "SHELL": "/bin/bash"}
    run = {"claude-code": run_claude_code, "codex": run_codex}[job["agent"]]
    with scripted_model(job["calls"]) as (url, requests):
        events = run(job, url, env)
    json.dump({"events": events, "requests": requests}, sys.stdout)


if __name__ == "__main__":
    main()
