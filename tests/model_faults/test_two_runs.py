import pytest
from paid_runs import PATIENCE, ended, says, spread


def overlapping(rig, *flags):
    reached, released = rig.hold(1)
    first = rig.start(*flags)
    assert reached.wait(PATIENCE)
    second = rig.start(*flags)
    says(second, "waiting for another run")
    released.set()
    return ended(first), ended(second)


@pytest.mark.parametrize(("command", "kind", "_"), spread(None, kinds=("openai", "command", "command")))
def test_two_runs_at_once_pay_for_each_call_once(rig, command, kind, _):
    rig = rig(command, kind)
    runs = overlapping(rig)
    refused = [run for run in runs if run.status]
    slugs = {"study": [(2, "study-busy")], "draft": [(2, "bad-output")]}
    assert [run.slug for run in refused] == slugs.get(command, [])
    assert all(rig.result(run) == rig.clean for run in runs if not run.status)
    rig.check(*refused)


def test_each_of_two_runs_keeps_its_cap_and_passes_no_gate(rig):
    rig = rig("ablate", "command")
    runs = overlapping(rig, "--max-calls", "3")
    assert [(run.status, run.json["spending"]["calls"]) for run in runs] == [(1, 3), (1, 3)]
    assert rig.paid == 6
    rig.check()
