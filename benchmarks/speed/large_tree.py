"""One sweep with and without 100,000 unrelated files, beside a plain copy of them."""

import random
import subprocess
from collections.abc import Iterator
from pathlib import Path

from benchmarks.speed.hooks import HOOKS, build
from benchmarks.speed.timing import Figure, rulerent, timed

FILES = 100_000
TOP_FOLDERS = ("src", "tests", "docs", "packages", "assets")


def figures(folder: Path) -> Iterator[Figure]:
    small, large = folder / "small", folder / "large"
    for project in (small, large):
        build(HOOKS[0], project / "project")
        _move_hook(project / "project")
    _fill(large / "project")
    copying, _ = timed(lambda: subprocess.run(["cp", "-R", large, folder / "copy"], check=True))

    alone, among = (rulerent(one / "project", "ablate", "--json") for one in (small, large))
    again = rulerent(large / "project", "ablate", "--json")
    assert alone.json["rules"] == among.json["rules"] == again.json["rules"], "the sweeps disagree"
    measured = f"{among.seconds:.1f} s against {alone.seconds:.1f} s alone; `cp -R` takes {copying:.1f} s"
    yield Figure(f"A sweep among {FILES:,} files", measured, among.seconds / alone.seconds, "x", at_most=2)
    measured = f"{again.json['trials']} trials, against {among.seconds:.1f} s for the first sweep"
    yield Figure(f"A cached rerun among {FILES:,} files", measured, again.seconds, " s", at_most=1)


def _move_hook(project: Path) -> None:
    """To its usual place. Python lists a script's folder, and at the top that opens the folders beside it."""
    (project / ".claude/hooks").mkdir(parents=True)
    (project / "guard.py").rename(project / ".claude/hooks/guard.py")
    config = project / "rulerent.toml"
    config.write_text(config.read_text().replace("guard.py", ".claude/hooks/guard.py"))


def _fill(project: Path) -> None:
    chance = random.Random(7)
    for number in range(FILES // 50):
        folder = project / chance.choice(TOP_FOLDERS) / f"part-{number // 40}" / f"unit-{number}"
        folder.mkdir(parents=True)
        for file in range(50):
            (folder / f"{file}.txt").write_text(chance.randbytes(200).hex())
