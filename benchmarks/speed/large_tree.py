"""A sweep, a rerun, the gate and `prune`, with and without 100,000 unrelated files, beside a plain copy."""

import json
import os
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

from benchmarks.speed.hooks import HOOKS, build
from benchmarks.speed.timing import Figure, Run, rulerent, timed

FOLDERS, FILES_EACH = 100, 1000
AMONG = f"among {FOLDERS * FILES_EACH:,} files"


def figures(folder: Path) -> Iterator[Figure]:
    """The hook lies at the top, where Python lists the folders beside it."""
    small, large = folder / "small/project", folder / "large/project"
    for project in (small, large):
        _build(project)
    _fill(large)
    for project in (small, large):
        for words in (["init"], ["add", "--all"]):
            subprocess.run(["git", *words], cwd=project, check=True, capture_output=True)
    copying, _ = timed(lambda: subprocess.run(["cp", "-R", large / "part-0", folder / "copy"], check=True))
    plain = f"`cp -R` would take {copying * FOLDERS:.0f} s, by one folder of {FOLDERS}"

    def both(*arguments: str) -> tuple[Run, Run]:
        return rulerent(small, *arguments), rulerent(large, *arguments)

    def ratio(name: str, alone: Run, among: Run) -> Figure:
        measured = f"{among.seconds:.1f} s against {alone.seconds:.1f} s alone; {plain}"
        return Figure(f"{name} {AMONG}", measured, among.seconds / alone.seconds, "x", at_most=2)

    alone, among = both("ablate", "--json")
    again = rulerent(large, "ablate", "--json")
    assert alone.json["rules"] == among.json["rules"] == again.json["rules"], "the sweeps disagree"
    yield ratio("A sweep", alone, among)
    measured = f"{again.json['trials']} trials, against {among.seconds:.1f} s for the first sweep"
    yield Figure(f"A cached rerun {AMONG}", measured, again.seconds, " s", at_most=1)

    for project in (small, large):
        shutil.rmtree(project / ".rulerent")
    alone, among = both("gate", "--record")
    assert (small / "rulerent.lock").read_text() == (large / "rulerent.lock").read_text(), "the locks differ"
    yield ratio("`gate`, with no cache,", alone, among)

    for corpus in (small / "cases.jsonl", large / "cases.jsonl"):
        corpus.write_text("".join(corpus.read_text().splitlines(keepends=True)[::10]))
    alone, among = both("prune", "--include", "redundant", "--json")
    assert alone.json["removed"] and alone.json["removed"] == among.json["removed"], "the patches differ"
    yield ratio("`prune`, on a tenth of the cases,", alone, among)


def _build(project: Path) -> None:
    """With one rule twice, so that `prune` has a patch to try."""
    hook = HOOKS[0]
    lines, commands = build(hook, project)
    twice = hook.line(*commands[0].split()[:2])
    (project / hook.file).write_text(hook.template.format(rules="".join([twice, *lines])))
    entry = {"type": "command", "command": f'python3 "$CLAUDE_PROJECT_DIR"/{hook.file}'}
    (project / ".claude").mkdir()
    settings = {"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [entry]}]}}
    (project / ".claude/settings.json").write_text(json.dumps(settings))
    (project / "CLAUDE.md").write_text("- Run the tests before each commit.\n")


def _fill(project: Path) -> None:
    """Each folder's files are links to one, which is quick to make and the same to a reader."""
    for number in range(FOLDERS):
        (folder := project / f"part-{number}").mkdir()
        (folder / "0.txt").write_text("text\n" * 80)
        for file in range(1, FILES_EACH):
            os.link(f"{folder}/0.txt", f"{folder}/{file}.txt")
