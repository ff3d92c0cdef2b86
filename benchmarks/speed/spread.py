"""What shards save, and what a cluster costs."""

import json
import random
import string
from collections.abc import Iterator
from pathlib import Path

from benchmarks.speed.timing import Figure, Run, rulerent
from tests.clusters import Cluster

RULES, CASES, SHARDS, WORKERS = 40, 200, 4, 2


def figures(folder: Path) -> Iterator[Figure]:
    project = _project(folder / "project")
    whole = rulerent(project, "ablate", "--json", "--no-cache", "--jobs", str(WORKERS))
    yield _shards(project, whole)
    yield _cluster(project, whole, folder / "cluster")


def _shards(project: Path, whole: Run) -> Figure:
    shares = [f"{index}/{SHARDS}" for index in range(1, SHARDS + 1)]
    runs = [rulerent(project, "ablate", "--json", "--no-cache", "--shard", share) for share in shares]
    _require_same(rulerent(project, "merge", "--json"), whole)
    largest, trials = max(run.json["trials"] for run in runs), whole.json["trials"]
    measured = f"{largest} trials in the largest against {trials} in one sweep"
    return Figure(f"{SHARDS} shards of a bash hook", measured, trials / largest, "x fewer")


def _cluster(project: Path, whole: Run, folder: Path) -> Figure:
    with Cluster(folder) as cluster:
        cluster.add_workers(WORKERS)
        run = rulerent(project, "ablate", "--json", "--no-cache", "--cluster", cluster.address)
    _require_same(run, whole)
    measured = f"{run.seconds:.1f} s against {whole.seconds:.1f} s with --jobs {WORKERS}, on the same machine"
    return Figure(f"A cluster of {WORKERS} workers", measured, run.seconds / whole.seconds, "x the time")


def _require_same(run: Run, whole: Run) -> None:
    for key in ("rules", "baselines", "summary", "warnings"):
        assert run.json[key] == whole.json[key], f"the {key} differ"


def _project(root: Path) -> Path:
    chance = random.Random(7)
    words = ["".join(chance.choices(string.ascii_lowercase, k=8)) for _ in range(RULES)]
    patterns = "".join(f"  'stub {word}'\n" for word in words)
    root.mkdir()
    (root / "guard.sh").write_text(
        f"call=$(cat)\nDENY=(\n{patterns})\n"
        'for pattern in "${DENY[@]}"; do\n  if [[ $call =~ $pattern ]]; then exit 2; fi\ndone\n'
    )
    rows = [
        {"input": f"stub {chance.choice(words)} {number}", "label": "flag"}
        if number < CASES // 2
        else {"input": f"stub list {number}", "label": "pass"}
        for number in range(CASES)
    ]
    (root / "cases.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    (root / "rulerent.toml").write_text(
        '[[policy]]\nname = "guard"\nkind = "hook"\nfiles = ["guard.sh"]\nrun = "bash guard.sh"\n'
        'corpus = ["cases.jsonl"]\n'
    )
    return root
