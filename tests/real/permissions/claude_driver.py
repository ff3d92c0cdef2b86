"""Runs Claude Code on scripted calls and refuses all that it asks: a job on stdin, its events on stdout.

A program of its own, so that it, the server and the agent can share a private network namespace.
"""

import json
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "agents"))

from drive import converse, furnish_namespace
from scripted_model import scripted_model


def main() -> None:
    job = json.load(sys.stdin)
    if job["has_namespace"]:
        furnish_namespace()
    words = [job["program"], "--no-session-persistence", *job["arguments"]]
    with scripted_model(job["calls"]) as (url, _):
        json.dump(converse(words, job["cwd"], job["env"], url, ["go"]), sys.stdout)


if __name__ == "__main__":
    main()
