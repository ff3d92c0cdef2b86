"""Runs the commands of a first hour in one process, from the current folder, and prints what each gave."""

import io
import json
import pwd
import sys
from contextlib import redirect_stdout

from rulerent.cli.main import main

COMMANDS = (
    ["scan", "--no-user"],
    ["weigh"],
    ["explain", "rm café"],
    ["init", "--print"],
    ["rules"],
    ["bench"],
    ["ablate", "--jobs", "1"],
    ["prune"],
    ["gate", "--record"],
    ["gate"],
    ["report"],
    ["cases", "suggest"],
)


def unknown_user(uid):
    raise KeyError(uid)


if __name__ == "__main__":
    # As in a container that is started with --user. Without HOME, the tester's own would be found.
    pwd.getpwuid = unknown_user
    results = {}
    for words in COMMANDS:
        with redirect_stdout(io.StringIO()) as stdout:
            status = main([*words, "--json", *sys.argv[1:]])
        results[" ".join(words[: 1 + (words[0] in ("gate", "cases"))])] = (
            status,
            json.loads(stdout.getvalue()),
        )
    print(json.dumps(results))
