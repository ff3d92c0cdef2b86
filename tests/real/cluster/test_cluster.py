"""Sweeps on a real scheduler and real workers."""

import os
import shutil
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import pytest
import waiting
from clusters import Cluster, kill
from in_process import project
from scanner.test_scanner_command import scanner
from sharding import table

import rulerent
from rulerent.experiments.cluster import dispatch, link
from rulerent.reports.documents import sweep_document

__all__ = ["project"]
pytest.importorskip("distributed")

RULES = """
if [[ $text == *alpha* ]]; then echo alpha; fi
if [[ $text == *twin* ]]; then echo one; fi
if [[ $text == *twi* ]]; then echo two; fi
if [[ $text == *harmless* ]]; then echo harmless; fi
if [[ $text == *unseen* ]]; then echo unseen; fi
"""
CASES = {"flag": ["alpha 1", "twin", "alpha 2", "missed"], "ok": ["harmless", "ls", "hold"]}


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("cluster")) as cluster:
        cluster.add_workers(2)
        yield cluster


@pytest.fixture
def own(tmp_path):
    with Cluster(tmp_path / "cluster") as cluster:
        yield cluster


until = partial(waiting.until, seconds=120)


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout
    return state.strip()[:1] not in ("", "Z")


class Trap:
    """A policy of which one trial, once the trap is set, says where it runs and then hangs."""

    def __init__(self, project, folder):
        self._set, self._sprung = folder / "set", folder / "sprung"
        project.write(
            "lib/trap.sh",
            f"""[[ $text == hold ]] && rm '{self._set}' 2>/dev/null &&
                echo "$$ $PWD" > '{self._sprung}' && exec sleep 600\ntrue\n""",
        )
        project.shell_command(f"source lib/trap.sh\n{RULES}", timeout=600).cases(**CASES)

    def set(self):
        self._set.touch()

    def sprung(self):
        text = until(lambda: self._sprung.exists() and self._sprung.read_text().strip())
        pid, folder = text.split(" ", 1)
        return int(pid), Path(folder)


def test_the_workers_need_nothing_but_what_is_sent(project, shared):
    project.write("node_modules/stub/word.sh", "word=alpha\n")
    (project.root / "linked").symlink_to(project.root / "node_modules/stub")
    project.shell_command("source linked/word.sh # from node_modules\n[[ -n $word ]] || exit 9\n" + RULES)
    project.deny_list("beta", "gamma", name="hook", corpus=["calls.jsonl"])
    project.write(".claude/settings.json", '{"permissions": {"deny": ["Bash(stub *)"]}}')
    project.policy("entries", kind="permissions", files=[".claude/settings.json"], corpus=["calls.jsonl"])
    with (project.root / "rulerent.toml").open("a") as file:
        file.write('[placeholders]\nMINE = "beta"\n')
    project.cases(**CASES).cases("calls.jsonl", flag=["stub @MINE@"], ok=["ls"])
    expected = sweep_document(rulerent.ablate(project.root, cache="refresh"), None)
    hidden = project.root.with_name("hidden")

    class Hiding:
        """Takes the project away for as long as the programs are tried."""

        def begin(self, policy, stage, steps):
            here, there = (hidden, project.root) if policy == "entries" else (project.root, hidden)
            if here.exists():
                here.rename(there)

        def advance(self):
            pass

    sweep = rulerent.ablate(project.root, cluster=shared.address, progress=Hiding(), cache="refresh")
    found = sweep_document(sweep, None)
    assert [found[key] for key in ("rules", "baselines")] == [expected[key] for key in ("rules", "baselines")]
    assert not shared.leftovers()


def test_shards_can_run_on_a_cluster(project, shared):
    project.shell_command(RULES).cases(**CASES)
    project.ablate("--shard", "1/2", "--cluster", shared.address)
    project.ablate("--shard", "2/2")
    assert table(project.run("merge", "--json")) == table(project.ablate())


def test_the_kinds_that_stay_on_this_machine_give_the_same_table(project, shared):
    project.write("deny.txt", "alpha\nunseen\n")
    scanner(project).policy("list", kind="patterns", files=["deny.txt"])
    assert table(project.ablate("--cluster", shared.address)) == table(project.ablate("--no-cache"))


def test_killing_a_worker_in_the_middle_of_a_trial_gives_the_same_table(project, own, tmp_path):
    trap = Trap(project, tmp_path)
    expected = table(project.ablate())
    workers = own.add_workers(2)
    trap.set()

    def replace_worker():
        pid, folder = trap.sprung()
        (victim,) = [one for one in workers if folder.is_relative_to(one.home)]
        kill(victim)
        until(lambda: not is_running(pid))

    with ThreadPoolExecutor() as pool:
        killing = pool.submit(replace_worker)
        run = project.ablate("--cluster", own.address, "--no-cache")
        killing.result()
    assert table(run) == expected
    until(lambda: not own.leftovers())


def test_killing_a_station_gives_the_same_table_and_leaves_no_folder(project, shared, tmp_path):
    trap = Trap(project, tmp_path)
    expected = table(project.ablate())
    trap.set()

    def ps(field, pid):
        return subprocess.run(["ps", "-ww", "-o", f"{field}=", "-p", str(pid)], capture_output=True).stdout

    def kill_station():
        station = trial = trap.sprung()[0]
        while b"cluster.station" not in ps("args", station):
            station = int(ps("ppid", station))
        os.kill(station, signal.SIGKILL)
        until(lambda: not is_running(trial))

    with ThreadPoolExecutor() as pool:
        killing = pool.submit(kill_station)
        run = project.ablate("--cluster", shared.address, "--no-cache")
        killing.result()
    assert table(run) == expected
    until(lambda: not shared.leftovers())


def test_a_worker_that_joins_late_takes_over(project, own, tmp_path):
    trap = Trap(project, tmp_path)
    expected = table(project.ablate())
    (first,) = own.add_workers()
    trap.set()

    def replace_worker():
        trap.sprung()
        own.add_workers()
        kill(first)

    with ThreadPoolExecutor() as pool:
        killing = pool.submit(replace_worker)
        run = project.ablate("--cluster", own.address, "--no-cache")
        killing.result()
    assert table(run) == expected


@pytest.mark.parametrize(("victim", "slug"), [("worker", "no-workers"), ("scheduler", "cluster-lost")])
def test_losing_the_cluster_ends_the_sweep(project, own, tmp_path, monkeypatch, victim, slug):
    monkeypatch.setattr(dispatch, "WORKERLESS_SECONDS", 0.5)
    trap = Trap(project, tmp_path)
    (worker,) = own.add_workers()
    trap.set()
    with ThreadPoolExecutor() as pool:
        pool.submit(lambda: trap.sprung() and kill(worker if victim == "worker" else own.scheduler))
        assert project.ablate("--cluster", own.address).slug == (3, slug)
    kill(worker)
    until(lambda: not own.leftovers() and not is_running(trap.sprung()[0]))


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_a_client_that_ends_leaves_nothing_on_the_workers(project, shared, tmp_path, how):
    trap = Trap(project, tmp_path)
    trap.set()
    code = (
        "import signal, sys; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "from rulerent.experiments.cluster import dispatch; dispatch.LEASE_SECONDS = 3\n"
        "from rulerent.cli.main import main; sys.exit(main())"
    )
    command = [sys.executable, "-c", code, "ablate", "--cluster", shared.address, "-C", str(project.root)]
    env = os.environ | {"TMPDIR": str(tmp_path)}
    with subprocess.Popen(command, env=env, stderr=subprocess.PIPE, text=True) as client:
        try:
            pid, _ = trap.sprung()
            client.send_signal(how)
            stderr = client.communicate(timeout=60)[1]
        finally:
            client.kill()
    assert client.returncode == (130 if how is signal.SIGINT else -how)
    assert "Traceback" not in stderr
    until(lambda: not shared.leftovers() and not is_running(pid))
    assert table(project.ablate("--cluster", shared.address)) == table(project.ablate("--no-cache"))


def test_the_cache_answers_until_a_file_that_was_sent_changes(project, shared, tmp_path):
    log = tmp_path / "trials.log"
    project.shell_command(f"echo \"$text\" >> '{log}'\n{RULES}").cases(flag=["alpha"], ok=["ls"])

    def tried():
        log.write_text("")
        assert project.ablate("--cluster", shared.address).status == 0
        return set(log.read_text().split())

    assert [tried(), tried()] == [{"alpha", "ls"}, set()]
    project.cases(flag=["alpha"], ok=["ls", "pwd"])
    assert project.ablate("--cluster", shared.address).json["cached"]
    project.write("notes/today.txt", "changed")
    assert project.ablate("--cluster", shared.address).json["cached"] == 0


def test_a_corpus_that_only_a_worker_s_trial_reads_counts_for_the_cache(project, shared):
    body = "if [[ $text == *alpha* ]]; then echo alpha; exit; fi\ngrep -h pwd ./*.jsonl\ntrue\n"
    project.shell_command(f"[[ $text != ls ]] || exit 0\n{body}").cases(flag=["alpha"], ok=["ls"])
    assert project.ablate("--cluster", shared.address).verdicts["alpha"] == "load-bearing"
    project.cases(flag=["alpha"], ok=["ls", "pwd"])
    assert project.ablate("--cluster", shared.address).verdicts["alpha"] != "load-bearing"


def test_parts_and_since_give_the_table_of_one_machine(project, shared):
    project.deny_list("alpha|unseen", "beta").cases(flag=["alpha", "beta"], ok=["ls"])
    project.write(".gitignore", ".rulerent/\n")
    for words in (["init"], ["add", "."], ["-c", "user.name=a", "-c", "user.email=a@b", "commit", "-m", "a"]):
        subprocess.run(["git", *words], cwd=project.root, check=True, capture_output=True)
    hook = project.root / "guard.py"
    hook.write_text(hook.read_text().replace("unseen", "gamma"))
    flags = ("--parts", "--since", "HEAD", "--no-cache")
    run = project.ablate(*flags, "--cluster", shared.address)
    assert [len(rule["parts"]) for rule in run.rules.values()] == [2]
    assert table(run) == table(project.ablate(*flags))


def test_what_lies_beside_a_linked_hook_is_neither_sent_nor_missed(project, shared, tmp_path):
    outside = tmp_path / "dotfiles"
    project.shell_command(
        f"[[ $text != rare ]] || cat hooks/private 2>/dev/null\n{RULES}",
        files=["hooks/guard.sh"],
        run="bash hooks/guard.sh",
    ).cases(flag=[*(f"alpha {number}" for number in range(8)), "rare"])
    outside.mkdir()
    (project.root / "guard.sh").rename(outside / "guard.sh")
    (outside / "private").write_text("words")
    (project.root / "hooks").symlink_to(outside)
    assert project.ablate("--cluster", shared.address).slug == (3, "machines-differ")


def stub_tool(folder, answer):
    folder.mkdir()
    (folder / "stubtool").write_text(f"#!/bin/sh\n{answer}\n")
    (folder / "stubtool").chmod(0o755)
    return f"{folder}{os.pathsep}{os.environ['PATH']}"


def test_workers_that_lack_a_tool_give_no_verdict(project, shared, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", stub_tool(tmp_path / "bin", "echo found"))
    project.shell_command(f"[[ $text != rare ]] || stubtool 2>/dev/null\n{RULES}")
    project.cases(flag=[*(f"alpha {number}" for number in range(8)), "rare"])
    project.policy("other", kind="command", files=["guard.sh"], run="stubtool guard.sh")
    for policy, said in (("guard", "with nothing on worker"), ("other", "not found")):
        run = project.ablate("--cluster", shared.address, "--policy", policy)
        assert run.slug == (3, "machines-differ")
        assert said in run.stderr
    assert not shared.leftovers()


def test_workers_that_differ_from_each_other_or_from_this_release_are_refused(project, own, tmp_path):
    project.shell_command(f"stubtool 2>/dev/null\n{RULES}").cases(**CASES)
    own.add_workers(PATH=stub_tool(tmp_path / "one", "true"))
    (other,) = own.add_workers(PATH=stub_tool(tmp_path / "other", ":"))
    run = project.ablate("--cluster", own.address)
    assert (*run.slug, "differ in stubtool" in run.stderr) == (3, "machines-differ", True)
    kill(other)

    source = shutil.copytree(Path(rulerent.__file__).parent, tmp_path / "release/rulerent")
    (source / "newer.py").write_text("NEWER = True\n")
    for flaw in (
        {"PYTHONPATH": str(source.parent)},
        {"before": "import sys; sys.modules['rulerent'] = None\n"},
    ):
        (other,) = own.add_workers(PATH=f"{tmp_path / 'one'}{os.pathsep}{os.environ['PATH']}", **flaw)
        assert project.ablate("--cluster", own.address).slug == (3, "cluster-version")
        kill(other)


def test_an_address_without_a_scheduler_is_an_error(project, monkeypatch):
    monkeypatch.setattr(link, "CONNECT_SECONDS", 0.3)
    project.shell_command(RULES).cases(**CASES)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        assert project.ablate("--cluster", address).slug == (3, "cluster-unreachable")
        silent.listen()
        assert project.ablate("--cluster", address).slug == (3, "cluster-unreachable")
    for address in ("", "nonsense://127.0.0.1:1", "tcp://127.0.0.1:port"):
        assert project.ablate("--cluster", address).slug == (2, "usage")
