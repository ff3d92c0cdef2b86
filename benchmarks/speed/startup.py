"""How soon the quickest commands answer, beside a Python that does nothing."""

import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from benchmarks.speed.timing import Figure, rulerent, timed

RUNS = 11
PERMISSIONS = {"ask": ["Bash(git commit *)", "Bash(npm run *)"], "deny": ["Bash(git push *)", "Read(.env)"]}
COMMANDS = (
    (("--help",), "ablate", 0.2),
    (("explain", "git status && git push origin main"), "Bash(git push *)", 0.4),
)


def figures(folder: Path) -> Iterator[Figure]:
    (folder / ".claude").mkdir()
    (folder / ".claude/settings.json").write_text(json.dumps({"permissions": PERMISSIONS}))
    bare = median(timed(_start_python)[0] for _ in range(RUNS))
    for arguments, expected, target in COMMANDS:
        runs = [rulerent(folder, *arguments) for _ in range(RUNS)]
        assert all(expected in run.stdout for run in runs), f"{arguments[0]} gave another answer"
        seconds = median(run.seconds for run in runs)
        measured = f"{seconds:.2f} s against {bare:.2f} s for a bare Python (medians of {RUNS})"
        yield Figure(f"`rulerent {arguments[0]}`", measured, seconds, " s", at_most=target)


def _start_python() -> None:
    subprocess.run([sys.executable, "-c", "pass"], check=True)
