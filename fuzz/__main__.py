"""`python -m fuzz [TARGET...]`: one target after another, each in a process of its own."""

import argparse
import os
import re
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

from properties.targets import TARGETS

from fuzz import ROOT


def main():
    parser = argparse.ArgumentParser(prog="python -m fuzz", description=__doc__)
    parser.add_argument(
        "targets", nargs="*", metavar="TARGET", help=f"of {', '.join(TARGETS)}; all by default"
    )
    parser.add_argument("--seconds", type=int, default=120, help="for each target")
    parser.add_argument("--out", type=Path, default=ROOT / ".fuzz", help="keeps the corpora and the findings")
    parser.add_argument(
        "--growth", action="store_true", help="look for time that grows faster than the input"
    )
    options = parser.parse_args()
    if unknown := set(options.targets) - set(TARGETS):
        parser.error(f"no such target: {', '.join(sorted(unknown))}")
    found = [_run(name, options) for name in options.targets or TARGETS]
    return int(any(found))


def _run(name, options):
    folder = options.out.resolve() / name
    findings = folder / "findings"
    findings.mkdir(parents=True, exist_ok=True)
    module = "fuzz.growth" if options.growth else "fuzz.guided"
    before = _cpu()
    with tempfile.TemporaryDirectory() as scratch, (folder / "log").open("w") as log:
        status = subprocess.run(
            [sys.executable, "-m", module, name, str(folder), str(options.seconds)],
            cwd=ROOT,
            env=os.environ | {"TMPDIR": scratch, "HOME": scratch},
            stdout=log,
            stderr=log,
        ).returncode
    runs = re.findall(r"number_of_executed_units: *(\d+)", (folder / "log").read_text(errors="replace"))
    found = sorted(path for path in findings.iterdir() if path.suffix != ".txt")
    count = int(runs[-1]) if runs else 0
    print(f"{name:16} {count:>9,} runs {_cpu() - before:5.0f} CPU s {len(found):3} findings")
    for line in (*found, *([f"ended with status {status}: see {folder / 'log'}"] if status else [])):
        print(f"    {line}")
    sys.stdout.flush()
    return bool(found or status)


def _cpu():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


sys.exit(main())
