"""A run is stopped at each of its stages. RULERENT_FAULTS=all tries every command, kind, stage and signal."""

import itertools
import os
import signal

import pytest
from faults.lab import COMMANDS, KINDS

STAGES = {
    "start-up": ("^import rulerent.cli.arguments", 1),
    "imports": ("^import rulerent.project.config", 1),
    "claim": (r"^open \S*/rulerent-\w+/.rulerent-owner", 1),
    "copy": (r"^open .*/run/(snapshot|project)/", 2),
    "baseline": (r"^subprocess.Popen .*(guard|engine|worker)\.", 1),
    "variants": (r"^open .*/run/\d+/.*/(guard\..*|rules.json) x", 12),
    "cache": ("^sqlite3.connect ", 1),
    "storing": (r"^os.(rename|link) .*-partial-.*(receipts.json|rulerent.lock|-of-1.json|jsonl)", 1),
    "lock": (r"^os.rename .*-partial-.*rulerent.lock", 1),
    "clean-up": (r"^os.remove .*/run/(snapshot|project)/", 1),
    "last": (r"^os.rmdir \S*/rulerent-\w+ ", 1),
}
ROWS = """
bench   command  start-up SIGINT
merge   patterns imports  SIGTERM
ablate  patterns claim    SIGKILL
ablate  command  copy     twice
gate    patterns copy     SIGKILL
ablate  patterns baseline SIGKILL
bench   scanner  baseline SIGTERM
replay  hook     baseline SIGKILL
demo    hook     baseline twice
ablate  hook     variants SIGKILL
parts   command  variants SIGINT
suggest hook     variants SIGTERM
prune   patterns baseline twice
since   patterns cache    SIGHUP
shard   command  storing  SIGKILL
merge   patterns storing  SIGKILL
record  patterns lock     SIGKILL
record  patterns lock     SIGINT
ablate  command  clean-up SIGKILL
gate    patterns clean-up twice
ablate  patterns last     SIGKILL
"""
IS_WIDE = os.environ.get("RULERENT_FAULTS") == "all"


def rows():
    if not IS_WIDE:
        return [row.split() for row in ROWS.strip().splitlines()]
    every = itertools.product(COMMANDS, KINDS, STAGES, ("SIGKILL", "SIGTERM", "SIGINT", "twice"))
    return [row for row in every if row[1] == "hook" or row[0] not in ("replay", "suggest", "demo")]


@pytest.mark.parametrize(("command", "kind", "stage", "stop"), rows())
def test_a_stopped_run_harms_nothing_and_the_next_one_is_right(lab, command, kind, stage, stop):
    project = lab(command, [kind])
    steps = [(*STAGES[stage], f"stop({stop.replace('twice', 'SIGINT')!r})")]
    if stop == "twice":
        steps.append(("^os.(remove|rmdir) ", 3, "stop('SIGINT')"))
    run = project.faulted(*steps)
    if IS_WIDE and not project.steps_taken:
        pytest.skip("the command has no such stage")
    assert IS_WIDE or len(project.steps_taken) == len(steps)
    assert (run.status, run.stdout) == (-signal.SIGKILL if stop == "SIGKILL" else 130, "")
    project.check(run, killed=stop == "SIGKILL")


@pytest.mark.parametrize(
    "code",
    [
        "type('Doomed', (), {'__del__': lambda _: stop('SIGINT') or __import__('time').sleep(1)})()",
        "try: stop('SIGINT'); __import__('time').sleep(1)\nexcept BaseException: raise ImportError",
    ],
    ids=["in a finalizer", "wrapped by an import"],
)
def test_an_interrupt_is_not_lost_or_mistaken(lab, code):
    run = lab("ablate", ["command"]).faulted((*STAGES["imports"], code))
    assert (run.status, run.stdout) == (130, "")
