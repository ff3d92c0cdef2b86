"""The example is also the sample of a study's first format, which every later release must open whole."""

import re
import shutil
from pathlib import Path

EXAMPLE = Path(__file__).parents[1] / "examples/volume-conflict"


def test_a_stranger_who_rescores_the_example_gets_its_report(project):
    report = shutil.copytree(EXAMPLE, project.root / "study") / "REPORT.md"
    report.unlink()
    run = project.run("study", "score", "study")
    assert run.status == 0, run.stderr
    assert all(passes in run.stdout for passes in ("560 of 560", "75/120", "86/120", "84/120", "13/120"))
    new, old = (
        re.sub(r"scored with rulerent \S+", "", path.read_text()) for path in (report, EXAMPLE / "REPORT.md")
    )
    assert new == old
