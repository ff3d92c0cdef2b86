"""Runs a command under bubblewrap: with no network, and with writes only where they are granted."""

import os
import re
import shutil
import sys
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

from rulerent.core.errors import MeasurementError
from rulerent.disk.inside import is_inside
from rulerent.workspace.process import Finished, Runner

_APART = (
    *("--unshare-all", "--unshare-user", "--cap-drop", "ALL", "--die-with-parent", "--as-pid-1"),
    # Even without capabilities, root could write the kernel's settings under /proc/sys.
    *("--proc", "/proc", "--remount-ro", "/proc", "--dev", "/dev", "--tmpfs", "/tmp"),
)
_FIRST_PROCESS = '"$@"; s=$?; for _ in 1 2 3 4 5; do kill -0 -1 2>&- && command -p sleep 0.02; done; exit $s'
"""All in a sandbox ends with this shell, so it gives a child such as `tee` a moment to pass the answer on.

Bubblewrap's own first process is never waited for, and would stay a zombie in a container without an init.
"""
_SECONDS_TO_START = 60
_SECONDS_TO_EMPTY = 30
_PAUSE_SECONDS = 0.002


class Sandbox:
    def __init__(self, runner: Runner, project: Path, view: Sequence[str]) -> None:
        """`view` holds the options that show the machine's files. It fails here unless it works."""
        self._runner, self._program, self._view = runner, _find_bubblewrap(project), view
        finished = self.run([":"], b"", project, {}, _SECONDS_TO_START)
        if finished.status or finished.cut:
            raise _failed(finished)

    def run(
        self,
        argv: Sequence[str],
        stdin: bytes,
        cwd: Path,
        env: Mapping[str, str],
        timeout: float,
        writable: Sequence[Path] = (),
    ) -> Finished:
        """On return no process of it is left, so none can swap a folder for a link while rulerent tidies up.

        Each `writable` place is a mount of its own, which cannot itself be replaced.
        """
        options = [*_APART, *self._view]
        options += [word for place in writable for word in ("--bind", str(place), str(place))]
        # Bubblewrap itself gets no variable: LD_PRELOAD would run the project's code outside.
        options += [word for name, value in env.items() for word in ("--setenv", name, value)]
        options += ["--remount-ro", "/", "--chdir", str(cwd)]
        reading, writing = os.pipe()
        with open(reading, "rb", buffering=0) as reports:  # noqa: PTH123
            os.set_blocking(reading, False)
            line = [
                self._program,
                *options,
                "--json-status-fd",
                str(writing),
                "/bin/sh",
                "-c",
                _FIRST_PROCESS,
                "sh",
            ]
            try:
                finished = self._runner.run([*line, *argv], stdin, Path("/"), {}, timeout, pass_fds=[writing])
            finally:
                os.close(writing)
                report = reports.read() or b""
                has_exited = b'"exit-code"' in report
                if not has_exited and (first := re.search(rb'"child-pid": *(\d+)', report)):
                    _wait_for(int(first[1]))
        # Its own failure has status 1, like many an answer. Only a command that started has an exit.
        if not has_exited and finished.status >= 0 and not finished.cut:
            raise _failed(finished)
        return finished


def _find_bubblewrap(project: Path) -> str:
    if sys.platform != "linux":
        raise _unavailable("it needs Linux", "Run rulerent in a Linux container or virtual machine")
    folders = [one for one in os.get_exec_path() if one.startswith("/") and not is_inside(project, one)]
    program = shutil.which("bwrap", path=os.pathsep.join(folders))
    if program is None:
        raise _unavailable("bwrap is not on PATH", "Install the package bubblewrap")
    return program


def _wait_for(pid: int) -> None:
    """The sandbox's first process ends only when all others in it have. Not every Python has `pidfd_open`."""
    deadline = time.monotonic() + _SECONDS_TO_EMPTY
    while _is_running(pid):
        if time.monotonic() > deadline:
            raise _unavailable(f"its process {pid} does not end", "End it, and run the command again")
        time.sleep(_PAUSE_SECONDS)


def _is_running(pid: int) -> bool:
    try:
        state = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b") ")[2][:1]
    except (FileNotFoundError, ProcessLookupError):
        return False
    return state not in (b"Z", b"X")


def _failed(finished: Finished) -> MeasurementError:
    said = "".join(finished.stderr.strip().splitlines()[-1:]) or f"status {finished.status}"
    remedy = "Allow unprivileged user namespaces; in a container, its seccomp profile may forbid them"
    return _unavailable(f"bubblewrap failed ({said})", remedy)


def _unavailable(cause: str, remedy: str) -> MeasurementError:
    message = f"The sandbox is demanded, but {cause}, so nothing was measured. {remedy}."
    return MeasurementError(message, slug="no-sandbox")
