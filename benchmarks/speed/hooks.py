"""A sweep of a hook against the plain loop: one process for each rule and case, on the same cores."""

import json
import random
import shlex
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from subprocess import run

from benchmarks.speed.timing import Figure, median_run, timed
from rulerent.experiments.trials import cores

CASES = 200
SAMPLE = 300
"""Pairs of a rule and a case from which the plain loop is extrapolated."""

TOOLS = "git docker kubectl terraform aws gcloud npm psql redis-cli helm az systemctl"
VERBS = "delete destroy purge reset prune drop revoke wipe terminate unpublish"
HARMLESS = ("{} status", "{} --help", "{} list --limit {}", "cd src && {} show item-{} | head", "man {}")

PYTHON = '''\
"""Blocks destructive commands."""

import json
import re
import sys
from datetime import datetime
from pathlib import Path

RULES = [
{rules}]


def log(command, reason):
    with (Path.home() / ".claude" / "blocked.jsonl").open("a") as file:
        print(json.dumps([datetime.now().isoformat(), command, reason]), file=file)


def main():
    call = json.load(sys.stdin)
    command = " ".join(call["tool_input"].get("command", "").split())
    for pattern, reason in RULES:
        if re.search(pattern, command, re.IGNORECASE):
            log(command, reason)
            print(f"Blocked: {{reason}}", file=sys.stderr)
            sys.exit(2)


if __name__ == "__main__":
    main()
'''
BASH = """\
#!/bin/bash
input=$(cat)
command=$(printf '%s' "$input" | sed -n 's/.*"command":"\\([^"]*\\)".*/\\1/p')
DENY=(
{rules})
for pattern in "${{DENY[@]}}"; do
  if echo "$command" | grep -qE "$pattern"; then
    echo "Blocked: $pattern" >&2
    exit 2
  fi
done
exit 0
"""


@dataclass(frozen=True)
class Hook:
    name: str
    rules: int
    file: str
    program: str
    template: str
    line: Callable[[str, str], str]
    target: int
    runs: int


def _python_line(tool: str, verb: str) -> str:
    return rf'    (r"\b{tool}\s+(?:-\S+\s+)*{verb}\b", "{tool} {verb}"),' + "\n"


def _bash_line(tool: str, verb: str) -> str:
    return f"  '{tool} +{verb}( |$)'\n"


HOOKS = (
    Hook("Python hook", 100, "guard.py", sys.executable, PYTHON, _python_line, 100, runs=5),
    Hook("bash hook", 40, "guard.sh", "bash", BASH, _bash_line, 5, runs=1),
)


def figures(folder: Path) -> Iterator[Figure]:
    for hook in HOOKS:
        yield from _figures(hook, folder / hook.file.replace(".", "-"))


def build(hook: Hook, project: Path) -> tuple[list[str], list[str]]:
    """Writes the project. Half of the cases are to be blocked, and a tenth of the rules have no case."""
    chance = random.Random(7)
    pairs = chance.sample([(tool, verb) for tool in TOOLS.split() for verb in VERBS.split()], hook.rules)
    tested = chance.sample(pairs, hook.rules * 9 // 10)
    bad = ["{} {} thing-{}".format(*tested[number % len(tested)], number) for number in range(CASES // 2)]
    good = [
        chance.choice(HARMLESS).format(chance.choice(TOOLS.split()), number) + f" > out-{number}.txt"
        for number in range(CASES - len(bad))
    ]
    lines = [hook.line(*pair) for pair in pairs]
    project.mkdir(parents=True)
    (project / hook.file).write_text(hook.template.format(rules="".join(lines)))
    rows = [{"id": one, "input": one, "label": "flag" if one in bad else "pass"} for one in (*bad, *good)]
    (project / "cases.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    (project / "rulerent.toml").write_text(
        f'[[policy]]\nname = "guard"\nkind = "hook"\nfiles = ["{hook.file}"]\ncorpus = ["cases.jsonl"]\n'
        f"run = {json.dumps(shlex.join([hook.program, hook.file]))}\n"
    )
    return lines, [*bad, *good]


def _figures(hook: Hook, folder: Path) -> Iterator[Figure]:
    lines, commands = build(hook, folder / "project")
    sweep = median_run(folder / "project", "ablate", "--json", "--no-cache", runs=hook.runs)
    lost = [set(rule["lost"]) for rule in sweep.json["rules"]]
    assert len(lost) == len(lines), "the sweep found other rules than were written"

    (folder / ".claude").mkdir()
    for number in range(len(lines) + 1):
        rules = "".join(line for at, line in enumerate(lines) if at != number)
        (folder / f"{number}-{hook.file}").write_text(hook.template.format(rules=rules))

    def blocks(pair: tuple[int, str]) -> bool:
        call = {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": pair[1]}}
        stdin = json.dumps(call, separators=(",", ":")).encode()
        env = {"HOME": str(folder), "PATH": "/usr/bin:/bin", "LANG": "C.UTF-8"}
        argv = [hook.program, folder / f"{pair[0]}-{hook.file}"]
        return run(argv, input=stdin, env=env, capture_output=True, check=False).returncode == 2

    every_pair = [(number, command) for number in range(len(lines)) for command in commands]
    sample = random.Random(7).sample(every_pair, SAMPLE)
    claimed = [(number, command) for number, cases in enumerate(lost) for command in cases]
    with ThreadPoolExecutor(cores()) as pool:
        once, usual = timed(lambda: list(pool.map(blocks, [(len(lines), one) for one in commands])))
        sampled, answers = timed(lambda: list(pool.map(blocks, sample)))
        answers += pool.map(blocks, claimed)
    blocked = dict(zip(commands, usual, strict=True))
    for (number, command), answer in zip([*sample, *claimed], answers, strict=True):
        assert (answer != blocked[command]) == (command in lost[number]), "the plain loop disagrees"
    assert len(claimed) == sum(usual) == CASES // 2, "the sweep missed a case"

    name = f"{hook.name}, {hook.rules} rules on {CASES} cases"
    loop, start = sampled * len(every_pair) / SAMPLE, 1000 * sampled * (cores() or 1) / SAMPLE
    measured = (
        f"{sweep.seconds:.1f} s and {sweep.json['trials']} trials against {loop:.0f} s for the plain loop "
        f"(extrapolated from {SAMPLE} pairs, at {start:.0f} ms a process)"
    )
    yield Figure(name, measured, loop / sweep.seconds, "x", at_least=hook.target)
    measured = f"{sweep.seconds:.1f} s against {once:.1f} s on plain processes"
    yield Figure(f"{hook.name}, against its corpus run once", measured, sweep.seconds / once, "x")
