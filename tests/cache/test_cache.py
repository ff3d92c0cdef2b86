"""The cache saves trials and changes no verdict. The hook logs its own runs, outside the project."""

import json
import os
import signal
import sqlite3
import subprocess
import time
from contextlib import closing

import pytest

import rulerent
from rulerent.store.trials import TrialStore

# Importing json and re would take most of each trial's time.
READ_COMMAND = """import sys\ncommand = sys.stdin.read().split('"command":"')[1].split('"')[0]\n"""
DENY_LOOP = "for word in DENY:\n    if word in command:\n        sys.exit(2)\n"
VERDICTS = {"kilo": "load-bearing", "lima": "broken/no-case", "mike": "unmeasured/no-case"}


class Outside:
    """A folder that no key sees: its path is put together at run time."""

    def __init__(self, folder):
        self.folder = folder
        folder.mkdir()
        self.code = f"OUTSIDE = bytes.fromhex({str(folder).encode().hex()!r}).decode()\n"

    def runs(self):
        log = self.folder / "runs"
        lines = log.read_text().splitlines() if log.exists() else []
        log.unlink(missing_ok=True)
        return lines


@pytest.fixture
def outside(tmp_path):
    return Outside(tmp_path / "outside")


def guard(project, outside, before="", patterns=("kilo", "lima", "mike"), loop=DENY_LOOP, **keys):
    log = "print(command, file=open(OUTSIDE + '/runs', 'a'), flush=True)\n"
    body = f"{outside.code}{log}{before}DENY = {list(patterns)!r}\n{loop}"
    return project.python_hook(body, READ_COMMAND, **keys).cases(flag=["kilo"], ok=["lima", "ls"])


def without_counts(run):
    return {key: value for key, value in run.json.items() if key not in ("trials", "cached")}


@pytest.mark.parametrize("flags", [(), ("--exhaustive",), ("--rule", "mike"), ("--parts",)])
def test_a_rerun_runs_no_trial_and_says_the_same(project, outside, flags):
    loop = "import re\nfor pattern in DENY:\n    if re.search(pattern, command):\n        sys.exit(2)\n"
    first = guard(project, outside, patterns=("kilo|papa", "lima", "mike"), loop=loop).ablate(*flags)
    assert outside.runs() and first.json["cached"] == 0
    second = project.ablate(*flags)
    assert (outside.runs(), second.json["trials"]) == ([], 0) and second.json["cached"] > 0
    assert without_counts(second) == without_counts(first)


def test_a_new_case_runs_only_its_own_trials(project, outside):
    guard(project, outside).ablate()
    outside.runs()
    run = project.cases(flag=["kilo", "mike"], ok=["lima", "ls"]).ablate()
    assert set(outside.runs()) == {"mike"}
    assert run.verdicts == VERDICTS | {"mike": "load-bearing"}


def test_a_new_case_does_not_bring_more_repeats_of_old_ones(project, outside):
    names = [f"tool{letter}{other}" for letter in "abcdefgh" for other in "abcdefg"]
    guard(project, outside, patterns=names).cases(flag=names[:6], ok=["ls"]).ablate()
    outside.runs()
    harmless = [f"ls {number}" for number in range(8)]
    project.cases(flag=names[:6], ok=["ls", *harmless]).ablate()
    assert set(outside.runs()) == set(harmless)


def test_a_new_label_needs_no_trial_and_changes_the_verdict(project, outside):
    guard(project, outside).ablate()
    run = project.cases(flag=["kilo", "lima"], ok=["ls"]).ablate()
    assert (run.verdicts["lima"], run.json["trials"]) == ("load-bearing", 0)


def test_no_cache_runs_every_trial_and_replaces_what_was_kept(project, outside):
    switch = "import os\nif os.path.exists(OUTSIDE + '/off'):\n    command = command.replace('lima', '')\n"
    first = guard(project, outside, switch, only=["DENY"]).ablate()
    (outside.folder / "off").touch()
    assert project.ablate().verdicts == first.verdicts == VERDICTS
    fresh = project.ablate("--no-cache")
    assert (fresh.json["cached"], fresh.verdicts["lima"]) == (0, "unmeasured/no-case")
    assert project.ablate().verdicts == fresh.verdicts


@pytest.mark.parametrize(
    "helper", ["helper.py", "lib/deep/helper.py", "node_modules/pkg/helper.py", "linked"]
)
def test_an_edit_to_a_helper_is_never_missed(project, outside, tmp_path, helper):
    if helper == "linked":
        (tmp_path / "shared").mkdir()
        (project.root / "shared").symlink_to(tmp_path / "shared")
        helper = "shared/helper.py"
    path = project.write(helper, "SKIP = 'nada'\n")
    folder = helper.rpartition("/")[0] or "."
    use = f"sys.path.insert(0, {folder!r})\nfrom helper import SKIP\ncommand = command.replace(SKIP, '')\n"
    assert guard(project, outside, use, only=["DENY"]).ablate().verdicts == VERDICTS
    assert project.ablate().json["trials"] == 0
    # The same size and time, as a tool that restores times would leave.
    status = path.stat()
    path.write_text("SKIP = 'lima'\n")
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert project.ablate().verdicts["lima"] == "unmeasured/no-case"


def test_a_corpus_that_the_hook_reads_is_part_of_the_key(project, outside):
    reads = "if 'papa' in open('cases.jsonl').read():\n    command = command.replace('lima', '')\n"
    assert guard(project, outside, reads, only=["DENY"]).ablate().verdicts == VERDICTS
    run = project.cases(flag=["kilo"], ok=["lima", "ls", "papa"]).ablate()
    assert run.verdicts["lima"] == "unmeasured/no-case"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('SKIP = "nada"', 'SKIP = "lima"'),
        ("guard.py nada", "guard.py lima"),
        ('WORD = "lima"', 'WORD = "ls"'),
    ],
    ids=["environment", "command", "placeholder"],
)
def test_a_setting_is_part_of_the_key(project, outside, old, new):
    use = "import os\ncommand = command.replace(os.environ['SKIP'], '').replace(sys.argv[1], '')\n"
    guard(project, outside, use, only=["DENY"], env={"SKIP": "nada"}, run="python3 -S guard.py nada")
    config = project.cases(flag=["kilo"], ok=["@WORD@"]).root / "rulerent.toml"
    config.write_text(config.read_text() + '[placeholders]\nWORD = "lima"\n')
    assert project.ablate().verdicts == VERDICTS
    config.write_text(config.read_text().replace(old, new))
    assert project.ablate().verdicts["lima"] == "unmeasured/no-case"


def test_a_hook_that_loses_its_execute_bit_is_another_key(project):
    script = project.write("guard.sh", "#!/bin/sh\ngrep -qf list.txt && exit 2\nexit 0\n")
    project.write("list.txt", "kilo\n")
    project.policy(files=["guard.sh", "list.txt"], run="./guard.sh").cases(flag=["kilo"], ok=["ls"])
    script.chmod(0o755)
    assert project.ablate().verdicts["kilo"] == "load-bearing"
    script.chmod(0o644)
    assert project.ablate().slug == (3, "baseline-failed")


@pytest.mark.parametrize("named_by", ["settings", "helper"])
def test_a_script_outside_is_part_of_the_key_whoever_names_it(project, tmp_path, named_by):
    (script := tmp_path / "company/tools/first.sh").parent.mkdir(parents=True)
    project.write("list.txt", "kilo\n")
    project.write("helper.sh", f". {script}\n")
    source = script if named_by == "settings" else "./helper.sh"
    hook = {"type": "command", "command": f". {source}; grep -q $FLAGS -f list.txt && exit 2; exit 0"}
    project.write(".claude/settings.json", json.dumps({"hooks": {"PreToolUse": [{"hooks": [hook]}]}}))
    project.policy(files=["list.txt"], settings=".claude/settings.json").cases(flag=["KILO"])
    for flags, verdict in (("-s", "unmeasured/no-case"), ("-i", "load-bearing")):
        script.write_text(f"FLAGS={flags}\n")
        assert project.ablate().verdicts["kilo"] == verdict


def test_another_interpreter_is_another_key(project, tmp_path, monkeypatch):
    engine = tmp_path / "bin/engine"
    engine.parent.mkdir()
    monkeypatch.setenv("PATH", str(engine.parent), prepend=":")
    project.write("list.txt", "kilo\nlima\n")
    project.policy(kind="command", files=["list.txt"], run="engine list.txt").cases(flag=["KILO", "lima"])
    for flags, verdict in (("", "unmeasured/no-case"), ("-i", "load-bearing")):
        engine.write_text(f'#!/bin/sh\nexec grep {flags} -f "$1"\n')
        engine.chmod(0o755)
        assert project.ablate().verdicts["kilo"] == verdict


@pytest.mark.parametrize(
    "gate",
    [
        lambda project: project.ablate("--gate", "--max-unmeasured", "none").status == 0,
        lambda project: not rulerent.gate_failures(rulerent.ablate(project.root), None),
        lambda project: project.run("gate", "--record").status == 0,
    ],
    ids=["ablate --gate", "Python", "gate"],
)
def test_a_gate_sees_what_no_key_sees(project, outside, gate):
    switch = "import os\nif os.path.exists(OUTSIDE + '/on'):\n    command = command.replace('ls', 'lima')\n"
    guard(project, outside, switch, patterns=["kilo", "lima"], only=["DENY"], warm=False)
    project.cases(flag=["kilo"], ok=["ls"])
    assert gate(project)
    outside.runs()
    assert gate(project)
    assert sorted(outside.runs()) == ["kilo", "kilo", "ls", "ls"]
    (outside.folder / "on").touch()
    assert not gate(project)
    assert project.ablate().verdicts["lima"] == "broken/no-case"


def test_a_gate_does_not_trust_a_committed_cache(project, outside):
    guard(project, outside).ablate()
    for words in (["init", "-q"], ["add", "-f", ".rulerent/trials.sqlite"]):
        subprocess.run(["git", *words], cwd=project.root, check=True)
    run = project.ablate("--gate")
    assert run.json["cached"] == 0 and "git tracks .rulerent/trials.sqlite" in run.stderr


def test_a_timeout_is_tried_again(project, outside):
    slow = (
        "import os, time\nif command == 'ls' and not os.path.exists(OUTSIDE + '/idle'):\n    time.sleep(60)\n"
    )
    guard(project, outside, slow, only=["DENY"], timeout=2)
    assert [case["reason"] for case in project.ablate().json["baselines"][0]["left_out"]] == ["timeout"]
    (outside.folder / "idle").touch()
    assert project.ablate().json["baselines"][0]["left_out"] == []


def test_a_failed_baseline_is_not_kept(project, outside):
    guard(project, outside, "open(OUTSIDE + '/needed')\n")
    assert project.ablate().slug == (3, "baseline-failed")
    (outside.folder / "needed").touch()
    assert project.ablate().verdicts == VERDICTS


def test_the_cache_does_not_hide_a_flaky_hook(project, outside):
    flips = "command *= open(OUTSIDE + '/runs').read().count(command) % 2\n"
    guard(project, outside, flips, only=["DENY"])
    for _ in range(2):
        assert project.ablate("-j1").verdicts["kilo"] == "inconclusive/flaky"


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_sweep_resumes(project, outside, stop):
    # The hook stalls once the rule `lima` is gone, until it is told to go on.
    stall = (
        "import os, time\nif 'li' + 'ma' not in DENY and not os.path.exists(OUTSIDE + '/go'):\n"
        "    open(OUTSIDE + '/stalled', 'w')\n"
        "    while not os.path.exists(OUTSIDE + '/go'):\n        time.sleep(0.02)\n"
    )
    project.write(
        "guard.py", f"{READ_COMMAND}{outside.code}DENY = ['kilo', 'lima', 'mike']\n{stall}{DENY_LOOP}"
    )
    project.policy(files=["guard.py"], run="python3 -S guard.py", only=["DENY"], timeout=600)
    project.cases(flag=["kilo"], ok=["lima", "ls"])
    with subprocess.Popen(
        project.command("ablate", "-j1"),
        stderr=subprocess.DEVNULL,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        while not (outside.folder / "stalled").exists():
            assert process.poll() is None
            time.sleep(0.02)
        process.send_signal(stop)
    (outside.folder / "go").touch()
    resumed, whole = project.ablate(), project.ablate("--no-cache")
    assert resumed.json["cached"] >= 6
    assert resumed.json["trials"] + resumed.json["cached"] == whole.json["trials"]
    assert resumed.verdicts == whole.verdicts == VERDICTS


def spoil_file(path):
    path.write_bytes(b"not a database" * 500)


def spoil_entries(path):
    with sqlite3.connect(path) as connection:
        connection.execute("UPDATE entries SET value = substr(value, 1, 30)")


def make_newer(path):
    with sqlite3.connect(path) as connection:
        connection.execute("PRAGMA user_version = 99")


def make_folder(path):
    path.unlink()
    path.mkdir()


@pytest.mark.parametrize(
    ("spoil", "said", "mends"),
    [
        (spoil_file, "is damaged", True),
        (spoil_entries, "", True),
        (make_newer, "its format is 99", False),
        (make_folder, "are not kept", False),
    ],
)
def test_a_cache_that_cannot_be_used_costs_only_time(project, outside, spoil, said, mends):
    guard(project, outside).ablate()
    spoil(project.root / ".rulerent/trials.sqlite")
    run = project.ablate()
    assert (run.verdicts, run.json["cached"]) == (VERDICTS, 0)
    assert said in run.stderr
    project.ablate()
    assert (project.ablate().json["trials"] == 0) == mends


def test_old_contexts_are_forgotten(tmp_path):
    with closing(TrialStore(tmp_path)) as store:
        for number in range(10):
            store.entries("guard", f"context {number}")
            store.put(f"context {number}", [("trial", b"outcome")])
        assert store.entries("guard", "context 2") == {"trial": b"outcome"}
        assert store.entries("guard", "context 1") == {}


def test_a_placeholder_value_is_not_stored(project, outside):
    guard(project, outside, "print(command)\n").cases(flag=["kilo @SECRET@"])
    with (project.root / "rulerent.toml").open("a") as config:
        config.write('[placeholders]\nSECRET = "zq81xv0p2k"\n')
    project.ablate()
    kept = b"".join(path.read_bytes() for path in (project.root / ".rulerent").iterdir())
    assert b"kilo @SECRET@" in kept and b"zq81xv0p2k" not in kept


def test_permissions_are_kept_too(project):
    project.write(".claude/settings.json", json.dumps({"permissions": {"deny": ["Bash(kilo *)"]}}))
    project.policy(kind="permissions", files=[".claude/settings.json"]).cases(flag=["kilo now"])
    first, second = project.ablate(), project.ablate()
    assert first.json["trials"] > 0 == second.json["trials"]
    assert without_counts(first) == without_counts(second)


def test_a_folder_that_a_stored_baseline_needed_is_there_for_new_trials(project, monkeypatch):
    """`find src` leaves no trace, so only the baseline's own check shows that the folder is needed."""
    monkeypatch.setattr("rulerent.workspace.layout._MANY_FILES", 1)
    project.write("src/on", "")
    project.write("list.txt", "kilo\nlima\n")
    run = 'test -n "$(find src -name on)" && grep -f list.txt || true'
    project.policy(kind="command", files=["list.txt"], run=run).cases(flag=["kilo"], ok=["ls"])
    assert project.ablate("--rule", "kilo").verdicts == {"kilo": "load-bearing"}
    assert project.ablate().verdicts == {"kilo": "load-bearing", "lima": "unmeasured/no-case"}
