"""What the cache and `--since` leave to run, on the Python hook of the hooks' benchmark."""

import json
import statistics
import subprocess
from collections.abc import Iterator
from pathlib import Path

from benchmarks.speed.hooks import HOOKS, build
from benchmarks.speed.timing import Figure, Run, rulerent

RERUNS = 5
NEW_RULE = '    (r"\\bshred\\s+-u\\b", "shred"),\n'


def figures(folder: Path) -> Iterator[Figure]:
    project, hook = folder / "project", HOOKS[0]
    build(hook, project)
    identity = ["-c", "user.name=Developer", "-c", "user.email=developer@example.invalid"]
    for words in (["init"], ["add", "--all"], [*identity, "commit", "--no-gpg-sign", "--message", "Start"]):
        subprocess.run(["git", *words], cwd=project, check=True, capture_output=True)

    def ablate(*flags: str) -> Run:
        return rulerent(project, "ablate", "--json", *flags)

    def against(run: Run, whole: Run) -> str:
        return (
            f"{run.json['trials']} trials in {run.seconds:.1f} s against {whole.json['trials']} in "
            f"{whole.seconds:.1f} s"
        )

    first = ablate()
    reruns = [ablate() for _ in range(RERUNS)]
    assert all(run.json["rules"] == first.json["rules"] and not run.json["trials"] for run in reruns)
    seconds = statistics.median(run.seconds for run in reruns)
    measured = f"no trial, against {first.seconds:.1f} s for the first sweep (median of {RERUNS})"
    yield Figure("A rerun with nothing changed", measured, seconds, " s", at_most=1)

    with (project / "cases.jsonl").open("a") as corpus:
        print(json.dumps({"input": "shred -u notes.txt", "label": "flag"}), file=corpus)
    added, whole = ablate(), ablate("--no-cache")
    assert added.json["rules"] == whole.json["rules"]
    yield Figure("A new case", against(added, whole), added.json["trials"], " trials")

    source = project / hook.file
    source.write_text(source.read_text().replace("RULES = [\n", f"RULES = [\n{NEW_RULE}"))
    since, whole = ablate("--since", "HEAD", "--no-cache"), ablate("--no-cache")
    assert since.json["rules"] == whole.json["rules"][:1]
    yield Figure(
        "`--since`, for a new rule and its case", against(since, whole), whole.seconds / since.seconds, "x"
    )
