"""Runs Claude Code on scripted calls and refuses all that it asks: a job on stdin, its events on stdout.

A program of its own, so that it, the server and the agent can share a private network namespace.
"""

import json
import subprocess
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "agents"))

from drive import furnish_namespace
from scripted_model import scripted_model

OPTIONS = "-p --input-format stream-json --output-format stream-json --verbose --permission-prompt-tool stdio"


def converse(job: dict, url: str) -> list[dict]:
    env = job["env"] | {
        "ANTHROPIC_API_KEY": "dummy",
        "ANTHROPIC_BASE_URL": url,
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "ENABLE_TOOL_SEARCH": "false",
    }
    words = [job["program"], *OPTIONS.split(), "--no-session-persistence", *job["arguments"]]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    events = []
    with subprocess.Popen(words, cwd=job["cwd"], env=env, **pipes) as agent:

        def send(message: dict) -> None:
            print(json.dumps(message), file=agent.stdin, flush=True)

        send({"type": "user", "message": {"role": "user", "content": "go"}})
        for line in agent.stdout:
            events.append(event := json.loads(line))
            if event["type"] == "control_request":
                refusal = {"behavior": "deny", "message": "The user declined."}
                response = {"subtype": "success", "request_id": event["request_id"], "response": refusal}
                send({"type": "control_response", "response": response})
            elif event["type"] == "result":
                agent.stdin.close()
    return events


def main() -> None:
    job = json.load(sys.stdin)
    if job["has_namespace"]:
        furnish_namespace()
    with scripted_model(job["calls"]) as (url, _):
        json.dump(converse(job, url), sys.stdout)


if __name__ == "__main__":
    main()
