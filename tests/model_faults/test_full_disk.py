"""On a real disk that runs full: a small one in memory, in a mount namespace of the command's own."""

import errno
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from paid_runs import IS_WIDE, PATIENCE, ended, spread

ON_A_SMALL_DISK = """
mount -t tmpfs -o size="$1" none "$2" && cp -a "$3/." "$2" || exit 99
disk=$2 kept=$3; shift 3
"$@"; status=$?
rm -f "$disk/filler"; cp -a "$disk/." "$kept"; exit $status
"""


def on_a_small_disk(rig, size):
    """Returns the process, and the project as that sees it. Call `kept` when it has ended."""
    probe = ["unshare", "-rm", "mount", "-t", "tmpfs", "none", str(rig.scratch)]
    if sys.platform != "linux" or not shutil.which("unshare") or subprocess.run(probe).returncode:
        pytest.skip("this machine gives no mount namespace")
    copy = rig.root.rename(rig.root.with_name("copy"))
    rig.root.mkdir()
    process = rig.start(before=["unshare", "-rm", "sh", "-c", ON_A_SMALL_DISK, "sh", size, rig.root, copy])
    return process, Path(f"/proc/{process.pid}/root{rig.root}")


def kept(rig, process):
    run = ended(process)
    rig.root.rmdir()
    rig.root.with_name("copy").rename(rig.root)
    return run


@pytest.mark.parametrize(
    ("command", "kind", "share"), spread(0.3, *[0, 0.9] * IS_WIDE, kinds=("command", "openai", "command"))
)
def test_a_disk_that_fills_stops_the_calls_and_loses_no_reply(rig, command, kind, share):
    rig = rig(command, kind)
    number = int(share * rig.needed)
    reached, released = rig.hold(number, and_later=True)
    process, seen = on_a_small_disk(rig, "4m")
    assert reached.wait(PATIENCE)
    with pytest.raises(OSError) as full, (seen / "filler").open("wb", buffering=0) as filler:
        while True:
            filler.write(bytes(4096))
    assert full.value.errno == errno.ENOSPC
    released.set()
    run = kept(rig, process)
    assert run.slug == (3, "no-store")
    assert rig.paid <= number + 3
    rig.check(run)


def test_nothing_is_paid_for_on_a_disk_that_is_nearly_full(rig):
    rig = rig("ablate", "command")
    run = kept(rig, on_a_small_disk(rig, "512k")[0])
    assert (run.slug, rig.paid) == ((3, "no-store"), 0)
    rig.check(run)
