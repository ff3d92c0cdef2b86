import signal

import pytest
from paid_runs import IS_WIDE, PATIENCE, ended, says, spread

STOPS = [
    (signal.SIGINT, "middle"),
    (signal.SIGTERM, "last"),
    (signal.SIGKILL, "middle"),
    (signal.SIGKILL, "last"),
    (signal.SIGTERM, "first"),
]
STOPS += [(signal.SIGKILL, "first"), (signal.SIGINT, "first"), (signal.SIGINT, "last")] * IS_WIDE


def held_run(rig, stage):
    reached, released = rig.hold({"first": 0, "middle": rig.needed // 2, "last": rig.needed - 1}[stage])
    process = rig.start()
    assert reached.wait(PATIENCE)
    return process, released


@pytest.mark.parametrize(("command", "kind", "stop"), spread(*STOPS), ids=str)
def test_a_stopped_run_resumes_to_the_clean_result(rig, command, kind, stop):
    (how, stage), rig = stop, rig(command, kind)
    process, released = held_run(rig, stage)
    process.send_signal(how)
    assert says(process, "interrupt again") is (how != signal.SIGKILL)
    released.set()
    run = ended(process)
    assert run.status == (-how if how == signal.SIGKILL else 130)
    # Nothing can keep the two replies that are on their way to a killed process.
    rig.check(run, lost=2 if how == signal.SIGKILL else 0)


def test_a_lone_call_is_waited_for_too(rig):
    rig = rig("calibrate", "command")
    config = rig.root / "rulerent.toml"
    config.write_text(config.read_text().replace("concurrency = 2", "concurrency = 1"))
    rig.files = rig.users_files()
    process, released = held_run(rig, "middle")
    process.send_signal(signal.SIGINT)
    assert says(process, "interrupt again")
    released.set()
    rig.check(ended(process))


@pytest.mark.parametrize("kind", ["command", "claude-code"])
def test_a_second_interrupt_ends_a_call_that_hangs(rig, kind):
    rig = rig("calibrate", kind)
    process, released = held_run(rig, "middle")
    process.send_signal(signal.SIGINT)
    assert says(process, "interrupt again")
    process.send_signal(signal.SIGINT)
    run = ended(process)
    assert (run.status, list(rig.scratch.iterdir())) == (130, [])
    rig.check(run, lost=1)
    released.set()
