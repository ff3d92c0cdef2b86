"""A disk fills up. It is a real, small one where the test may mount it; else no file may grow."""

from pathlib import Path

import pytest
from faults.lab import can_mount

COPY = r"^open .*/run/(snapshot|project)/", 2
VARIANTS = r"^subprocess.Popen .*(guard|engine)\.", 8
START = "^import rulerent.project.config", 1


@pytest.mark.parametrize(
    ("command", "kind", "event"),
    [
        ("bench", "command", START),
        ("gate", "patterns", COPY),
        ("record", "command", VARIANTS),
        ("ablate", "scanner", (VARIANTS[0], 2)),
        ("prune", "patterns", START),
    ],
)
def test_a_full_scratch_disk_gives_no_result(lab, command, kind, event):
    project = lab(command, [kind])
    run = project.faulted((*event, f"fill({str(project.scratch)!r})"), disk=project.scratch)
    assert run.slug == (3, "system")
    project.check(run)


@pytest.mark.parametrize(
    ("command", "event", "status", "said"),
    [
        ("ablate", START, 0, "Trials are not kept"),
        ("ablate", VARIANTS, 0, "These verdicts are not kept"),
        ("record", VARIANTS, 2, "[unwritable-lock]"),
        ("shard", VARIANTS, 3, "1-of-1.json"),
    ],
)
def test_a_full_project_disk_loses_only_what_would_be_stored(lab, command, event, status, said):
    if not can_mount():
        pytest.skip("a limit on files would hit the scratch copy first")
    project = lab(command, ["command"])
    run = project.faulted((*event, f"fill({str(project.root)!r})"), disk=project.root)
    assert (run.status, said in run.stderr) == (status, True), run.stderr
    project.check(run)


def test_a_hook_that_hides_its_failed_write_earns_no_verdict(lab):
    if not can_mount():
        pytest.skip("there is no disk to fill")
    # The first trial without `mike` fills the disk, and from then on the hook lets everything pass.
    extra = """
[[ ${DENY[*]} != *mik[e]* ]] && mkdir OUTSIDE/once && cat /dev/zero > "$TMPDIR/big"
echo "$text" > "$TMPDIR/log" || exit 0
"""
    project = lab("ablate", ["command"], f"exec 2> /dev/null{extra}")
    run = project.faulted(disk=project.scratch)
    assert run.slug == (3, "system")
    project.check(run)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="no such device")
def test_a_hook_that_meets_another_full_disk_is_tried_again(lab):
    extra = "[[ -e OUTSIDE/full && ${DENY[*]} != *lim[a]* ]] && echo log > /dev/full"
    project = lab("ablate", ["command"], extra.replace("OUTSIDE/full", '$(echo OUTSIDE)/"ful"l'))
    (project.outside / "full").touch()
    run = project.run()
    assert (run.status, run.verdicts["lima"]) == (1, "inconclusive/crash")
    (project.outside / "full").unlink()
    again = project.ablate()
    assert again.verdicts["lima"] == "load-bearing" and again.json["cached"]


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="no such device")
@pytest.mark.parametrize("as_json", [True, False])
def test_a_gate_whose_output_is_lost_does_not_pass(lab, as_json):
    project = lab("gate", ["patterns"])
    project.words = project.words[: 1 + as_json]
    with Path("/dev/full").open("w") as full:
        run = project.faulted(stdout=full)
    assert run.status == 3 and run.stderr.endswith("[system]\n"), run.stderr
