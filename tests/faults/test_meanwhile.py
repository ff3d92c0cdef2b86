"""During a run, a file is edited or another run works in the same project."""

import shlex
import sqlite3
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from faults.lab import COMMANDS
from waiting import until

from rulerent.store.receipts import read_receipts
from rulerent.store.trials import TrialStore

TRIAL = r"^subprocess.Popen .*(guard\.|worker\.)", 1
EDITS = {
    "guard.sh": ("'lima'", "'ls'"),
    "deny.txt": ("mike", "ls"),
    "cases.jsonl": ('"pass"', '"flag"'),
    "rulerent.toml": ("name = ", "timeout = 77\nname = "),
    "AGENTS.md": ("Be brief.", "Be brief. " * 99),
    "rulerent.lock": ("# Written", "# Pulled"),
}


def edited(project, name):
    path, (old, new) = f"Path({str(project.root / name)!r})", EDITS[name]
    run = project.faulted((*TRIAL, f"{path}.write_text({path}.read_text().replace({old!r}, {new!r}))"))
    assert project.files().items() - project.before.items() == {(name, (project.root / name).read_bytes())}
    return run


@pytest.mark.parametrize("name", ["guard.sh", "cases.jsonl", "rulerent.toml"])
def test_a_sweep_speaks_of_the_old_content_and_passes_no_gate(lab, name):
    project = lab("ablate", ["command"])
    run = edited(project, name)
    assert (run.status, run.json["gate"]["failures"]) == (1, [f"{name} changed during the run"])
    assert project.result(run)[1]["rules"] == project.clean()[0][1]["rules"]
    then = read_receipts(project.root)["command", "kilo"].basis
    assert project.result(project.ablate()) == project.result(project.ablate("--no-cache"))
    assert read_receipts(project.root)["command", "kilo"].basis != then


@pytest.mark.parametrize(
    ("command", "name"),
    [("record", "deny.txt"), ("record", "cases.jsonl"), ("gate", "rulerent.toml"), ("prune", "deny.txt")],
)
def test_no_lock_or_patch_comes_of_a_mixture(lab, command, name):
    assert edited(lab(command, ["patterns"]), name).slug == (3, "edited-meanwhile")


def test_instructions_that_grow_during_a_gate_do_not_pass(lab):
    project = lab("record", ["patterns"])
    project.write("AGENTS.md", "Be brief.\n")
    assert project.run().status == 0
    project.words, project.before = ["gate", "--json"], project.files()
    assert edited(project, "AGENTS.md").slug == (3, "edited-meanwhile")


def test_a_lock_that_is_pulled_meanwhile_is_not_written_over(lab):
    project = lab("gate", ["patterns"])
    project.cases(flag=["kilo", "lima", "mike"], ok=["ls"])
    project.words, project.before = ["gate", "--record", "--json"], project.files()
    assert edited(project, "rulerent.lock").slug == (3, "edited-meanwhile")
    assert (project.root / "rulerent.lock").read_text().startswith("# Pulled")


def test_no_floor_is_met_by_old_content(lab):
    assert edited(lab("bench", ["patterns"]), "deny.txt").status == 1


def test_a_shard_of_old_content_is_not_merged(lab):
    project = lab("shard", ["patterns"])
    edited(project, "deny.txt")
    assert project.run("merge", "--json").slug == (2, "stale-shards")


@pytest.mark.parametrize("command", ["ablate", "record"])
def test_a_whole_run_in_the_middle_of_another_changes_neither(lab, command):
    project = lab(command, ["command"])
    other = project.command(*shlex.split(COMMANDS[command]))
    run = project.faulted((TRIAL[0], 5, f"subprocess.run({other!r}, check=True, capture_output=True)"))
    assert project.steps_taken and run.status == 0
    project.check(run)


def test_two_runs_that_store_at_once_keep_the_receipts_of_both(lab):
    project = lab("ablate", ["command", "patterns"])
    project.words = ["ablate", "--policy", "command"]
    (project.root / ".rulerent").mkdir()
    # The second has come to its turn, or has ended, while the first is between reading and writing.
    signal = project.outside / "waiting"
    second = f"""
import atexit, sys
def tell(): open({str(signal)!r}, 'w').close()
atexit.register(tell)
sys.addaudithook(lambda event, given: event == 'open' and 'receipts.json.lock' in str(given[0]) and tell())
from rulerent.cli.main import main
main(['ablate', '--policy', 'patterns', '-C', {str(project.root)!r}])
"""
    wait = f"while not os.path.exists({str(signal)!r}): __import__('time').sleep(0.01)"
    code = f"subprocess.Popen({[sys.executable, '-c', second]!r})\n{wait}"
    assert project.faulted((r"^os.rename .*-partial-.*receipts.json", 1, code)).status == 0
    assert until(lambda: {policy for policy, _ in read_receipts(project.root)}) == {"command", "patterns"}


def test_caches_that_are_made_and_filled_at_once_lose_nothing(tmp_path):
    def fill(number):
        store = TrialStore(tmp_path)
        store.entries("policy", "context")
        for turn in range(10):
            store.put("context", [(f"{number} {turn}", b"")])
        store.close()
        return store.warnings

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(fill, range(8))) == [[]] * 8
    connection = sqlite3.connect(tmp_path / ".rulerent/trials.sqlite")
    assert connection.execute("SELECT count(*) FROM entries").fetchone() == (80,)
    connection.close()
