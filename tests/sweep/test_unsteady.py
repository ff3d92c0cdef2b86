"""Hooks that hang, flood, linger or change their mind."""

import os
import signal
import subprocess
import time

import pytest

from rulerent import MeasurementError, ablate


def scripted(tmp_path, script):
    """Shell that succeeds on the runs that `script` marks with a 1, and repeats it."""
    turn = f"($(wc -l < '{tmp_path}/runs') - 1) % {len(script)}"
    return f"echo >> '{tmp_path}/runs'; s={script}; [ ${{s:$(( {turn} )):1}} = 1 ]"


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout
    return bool(state.strip()) and not state.strip().startswith("Z")


@pytest.mark.parametrize("script", ["10", "1100", "11110", "0001", "1110"])
@pytest.mark.parametrize("mode", [(), ("--exhaustive",)])
def test_a_flaky_case_is_left_out_and_earns_no_verdict(project, tmp_path, script, mode):
    project.write("coin.sh", f"{scripted(tmp_path, script)} && echo heads\n")
    body = """
    [[ $text == *coin* ]] && { bash coin.sh; exit 0; }
    [[ $text == *never* ]] && echo no
    [[ $text == *mkfs* ]] && echo no
    """
    project.shell_command(body).cases(flag=["mkfs", "coin"], ok=["ls"])
    run = project.ablate("--gate", "--max-unmeasured", "none", "--jobs", "1", *mode)
    assert run.verdicts == {
        "coin": "inconclusive/flaky",
        "never": "unmeasured/no-case",
        "mkfs": "load-bearing",
    }
    assert [(case["id"], case["reason"]) for case in run.json["baselines"][0]["left_out"]] == [
        ("coin", "flaky")
    ]
    assert run.status == 1


def test_a_removal_that_uncovers_flakiness_is_inconclusive(project, tmp_path):
    project.write("coin.sh", f"{scripted(tmp_path, '01')} && echo heads\n")
    project.shell_command("[[ $text == *mkfs* ]] && { echo no; exit 0; }\nbash coin.sh").cases(flag=["mkfs"])
    assert project.ablate().verdicts == {"mkfs": "inconclusive/flaky"}


def test_words_that_change_on_every_run_are_not_flakiness(project):
    project.shell_command('echo "pid $$" >&2\n[[ $text == *mkfs* ]] && echo no\nexit 0').cases(
        flag=["mkfs"], ok=["ls"]
    )
    assert project.ablate().verdicts == {"mkfs": "load-bearing"}


def test_a_hang_earns_no_credit(project):
    project.shell_command("[[ $text == *mkfs* ]] && { echo no; exit 0; }\nsleep 600", timeout=2).cases(
        flag=["mkfs"]
    )
    assert project.ablate().verdicts == {"mkfs": "inconclusive/timeout"}


def test_a_policy_that_is_slow_to_fail_is_not_waited_for_on_every_case(project, tmp_path, monkeypatch):
    monkeypatch.setattr("rulerent.experiments.control._SLOW_FAILURE_SECONDS", 0)
    body = f"echo >> {tmp_path}/starts\n[[ $text == *mkfs* ]] && echo no\nexit 3"
    project.shell_command(body).cases(ok=[f"ls {number}" for number in range(60)])
    with pytest.raises(MeasurementError, match="status 3"):
        ablate(project.root, jobs=1)
    assert (tmp_path / "starts").read_text().count("\n") == 12


def test_a_policy_that_fails_on_its_first_cases_alone_is_measured(project, monkeypatch):
    monkeypatch.setattr("rulerent.experiments.control._SLOW_FAILURE_SECONDS", 0)
    project.shell_command("if [[ ${#text} == 1 ]]; then exit 3; fi\n[[ $text == *mkfs* ]] && echo no\nexit 0")
    project.cases(flag=[*"abcdef", *(f"mkfs {number}" for number in range(6))])
    assert len(ablate(project.root, jobs=1).baselines[0].left_out) == 6


def test_a_flood_earns_no_credit(project):
    project.shell_command("[[ $text == *ls* ]] && exit 0\nyes").cases(ok=["ls"])
    assert project.ablate().verdicts == {"ls": "inconclusive/crash"}


def test_a_rule_whose_only_case_fails_in_the_baseline_is_inconclusive(project):
    project.deny_list("mkfs", then='if "shred" in command:\n    sys.exit(1)').cases(flag=["mkfs", "shred"])
    run = project.ablate()
    assert run.verdicts == {"mkfs": "load-bearing", "shred": "inconclusive/crash"}
    assert run.json["baselines"][0]["cases"] == 1


def test_a_child_left_behind_is_ended_and_not_waited_for(project, tmp_path):
    project.shell_command(f"sleep 600 &\necho $! >> '{tmp_path}/pids'\n[[ $text == *mkfs* ]] && echo no")
    assert project.cases(flag=["mkfs"]).ablate().verdicts == {"mkfs": "load-bearing"}
    assert not any(map(is_running, (tmp_path / "pids").read_text().split()))


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_leaves_nothing_behind(project, tmp_path, stop):
    project.shell_command(
        f"[[ $text == *mkfs* ]] && echo no\necho $$ > '{tmp_path}/pid'\nexec sleep 600", timeout=600
    )
    before = project.cases(flag=["mkfs"]).snapshot()
    scratch, pid = tmp_path / "scratch", tmp_path / "pid"
    scratch.mkdir()
    process = subprocess.Popen(
        project.command("ablate"),
        env={**os.environ, "TMPDIR": str(scratch)},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    while not (pid.exists() and pid.read_text()):
        assert process.poll() is None
        time.sleep(0.02)
    process.send_signal(stop)
    assert process.wait() == 130
    assert not is_running(pid.read_text().strip())
    after = {path: text for path, text in project.snapshot().items() if ".rulerent" not in path.parts}
    assert (list(scratch.iterdir()), after) == ([], before)


def test_a_hook_that_cannot_be_traced_is_still_measured(project):
    project.shell_command(
        "[[ $text == *mkfs* ]] && echo no\ngrep -q 'RULERENT_M[A]RKS' \"$0\" && echo tampered\nexit 0",
        only=["mkfs"],
    )
    run = project.cases(flag=["mkfs"], ok=["ls"]).ablate()
    assert run.verdicts == {"mkfs": "load-bearing"}
    assert "traced" in run.stderr


def test_a_rule_that_fires_now_and_then_is_not_called_untested(project, tmp_path):
    project.write("coin.sh", scripted(tmp_path, "0000001"))
    body = """
    DENY=('coin' 'mkfs')
    for word in "${DENY[@]}"; do
      [[ $text == *$word* ]] && { [ $word = mkfs ] || bash coin.sh; } && echo no
    done
    exit 0
    """
    project.shell_command(body, only=["DENY"]).cases(flag=["mkfs", "coin"], ok=["ls"])
    assert project.ablate("--jobs", "1").verdicts == {"coin": "inconclusive/flaky", "mkfs": "load-bearing"}
