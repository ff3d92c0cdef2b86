"""A sweep of a gitleaks config, most of whose rules have a case of their own."""

import json
import os
import random
import shlex
import shutil
import string
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.speed.timing import Figure, rulerent

RULES = 150
SEED = 7


def figures(folder: Path) -> Iterator[Figure]:
    prefix = Path(os.environ.get("RULERENT_REAL_PREFIX", ".real")).absolute()
    program = shutil.which("gitleaks") or shutil.which("gitleaks", path=prefix / "scanners/bin")
    if program is None:
        print("scanner: skipped, since gitleaks is not installed.", file=sys.stderr)
        return
    log = _project(folder, program)
    swept = {}
    for method, flags in (("screened", ()), ("exhaustive", ("--exhaustive",))):
        log.write_text("")
        run = rulerent(folder / "project", "ablate", "--json", "--no-cache", *flags)
        swept[method] = run, len(log.read_text())
    (fast, runs), (slow, all_runs) = swept["screened"], swept["exhaustive"]
    assert fast.json["rules"] == slow.json["rules"], "the two sweeps disagree"
    rules = len(fast.json["rules"])
    measured = (
        f"{runs} runs of gitleaks for {rules} rules, in {fast.seconds:.1f} s; "
        f"--exhaustive takes {all_runs} runs and {slow.seconds:.1f} s"
    )
    yield Figure("A scanner, rules for each engine run", measured, rules / runs, "x", at_least=5)


def _project(folder: Path, program: str) -> Path:
    """Returns the file to which each start of gitleaks adds a character."""
    project, log, wrapper = folder / "project", folder / "runs", folder / "bin/gitleaks"
    project.mkdir(parents=True)
    wrapper.parent.mkdir()
    wrapper.write_text(f'#!/bin/sh\nprintf . >> {shlex.quote(str(log))}\nexec {shlex.quote(program)} "$@"\n')
    wrapper.chmod(0o755)
    config, cases = _rules_and_cases(random.Random(SEED))
    (project / "gitleaks.toml").write_text(config)
    (project / "cases.jsonl").write_text("".join(json.dumps(case) + "\n" for case in cases))
    (project / "rulerent.toml").write_text(
        '[[policy]]\nname = "secrets"\nkind = "scanner"\npreset = "gitleaks"\nfiles = ["gitleaks.toml"]\n'
        f'corpus = ["cases.jsonl"]\nenv = {{ PATH = {json.dumps(str(wrapper.parent))} }}\n'
    )
    return log


def _rules_and_cases(chance: random.Random) -> tuple[str, list[dict[str, str]]]:
    """Nine rules in ten have a case. A generic rule hides behind a third of those, and four have a twin."""

    def rule(name: str, regex: str) -> str:
        return f"[[rules]]\nid = '{name}'\ndescription = '{name}'\nregex = '{regex}'\n"

    config = "[allowlist]\nregexes = ['sample', 'dummy', 'unused']\n" + rule("generic-pin", r"pin = (\w{8,})")
    flagged = ["pin = onlythegenericrule"]
    for number in range(RULES):
        config += rule(f"vendor-{number}", f"vendor{number}_[a-z]{{6}}")
        value = f"vendor{number}_{''.join(chance.choices(string.ascii_lowercase, k=6))}"
        if number % 40 == 1:
            config += rule(f"twin-{number}", f"vendor{number}_[a-z]+")
        if number % 10:
            flagged.append(f"pin = {value}" if chance.random() < 1 / 3 else f"use {value}")
    passing = ["use vendor1_sample", "use vendor2_dummyx", "use vendor10_oopsie"]
    passing += [f"vendor{number} is a word" for number in range(50)]
    cases = [{"input": text, "label": "flag"} for text in flagged]
    return config, cases + [{"input": text, "label": "pass"} for text in passing]
