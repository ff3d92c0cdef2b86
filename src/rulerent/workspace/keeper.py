"""The keeper: a process that outlives rulerent, however that ends, and ends the programs that it started.

It is a script that imports next to nothing, since every sweep starts one. Its input is a line for each
process group that begins (`+12`) or is over (`-12`), and it acts when that input ends. A program that has
left its group is known by a random name in its environment, which only a descendant can have.
"""

# ruff: noqa: PTH123, PTH208, SIM105 (pathlib and contextlib are large imports)

import os
import sys
import time

VARIABLE = "RULERENT_RUN"
_KILL, _TERM = 9, 15
_LIMIT_ON_LOCKS = 10
_TAG = int.from_bytes(b"rulerent")
"""A value for a limit that Linux hands down and does not enforce. Only a process with it is looked at."""
_PAUSE_SECONDS = 0.01
_MOST_ROUNDS = 200


def tag_descendants() -> None:
    if sys.platform == "linux":
        import resource

        try:
            resource.setrlimit(_LIMIT_ON_LOCKS, (_TAG, resource.getrlimit(_LIMIT_ON_LOCKS)[1]))
        except (OSError, ValueError):
            pass


def signal_group(leader: int, number: int = _KILL) -> bool:
    """Whether there is such a group."""
    try:
        os.killpg(leader, number)
    except (ProcessLookupError, PermissionError):
        return False
    return True


def end_strays(name: str) -> None:
    """Ends each process whose name for the run starts so. One may fork while that is done."""
    entry = f"{VARIABLE}={name}".encode()
    for _ in range(_MOST_ROUNDS):
        strays = _strays_in_proc(entry) if sys.platform == "linux" else strays_in_ps(entry)
        if not [pid for pid in strays if _end(pid)]:
            return
        time.sleep(_PAUSE_SECONDS)


def _end(pid: int) -> bool:
    # A group with its number is one that it began.
    signal_group(pid)
    try:
        os.kill(pid, _KILL)
    except ProcessLookupError:
        pass
    except PermissionError:
        return False
    return True


def _strays_in_proc(entry: bytes) -> list[int]:
    import resource

    strays = []
    for pid in map(int, filter(str.isdigit, os.listdir("/proc") if os.access("/proc", os.R_OK) else ())):
        try:
            if resource.prlimit(pid, _LIMIT_ON_LOCKS)[0] == _TAG:
                with open(f"/proc/{pid}/environ", "rb") as file:
                    strays += [pid] if b"\0" + entry in b"\0" + file.read() else []
        except OSError:
            continue
    return strays


def strays_in_ps(entry: bytes) -> list[int]:
    import subprocess

    try:
        argv = ["/bin/ps", "xeww", "-o", "pid=", "-o", "command="]
        listing = subprocess.run(argv, stdin=subprocess.DEVNULL, capture_output=True, timeout=10).stdout
    except (OSError, subprocess.TimeoutExpired):
        return []
    rows = [line.split() for line in listing.splitlines() if b" " + entry in line]
    return [int(row[0]) for row in rows if row[0].isdigit()]


def _keep(name: str, grace: float) -> None:
    groups = set()
    for line in sys.stdin.buffer:
        if (leader := int(line)) > 0:
            groups.add(leader)
        else:
            groups.discard(-leader)
    number, deadline = _TERM, time.monotonic() + grace
    # A group that is once seen empty is left alone, since its number is then free for another.
    while time.monotonic() < deadline and (groups := {one for one in groups if signal_group(one, number)}):
        number = 0
        time.sleep(_PAUSE_SECONDS)
    for leader in groups:
        signal_group(leader)
    end_strays(name)


if __name__ == "__main__":
    _keep(sys.argv[1], float(sys.argv[2]))
