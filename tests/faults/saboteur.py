"""Runs rulerent, and does things to it at chosen events: `saboteur.py PLAN ARGUMENT…`.

An event is one of Python's audit events with its arguments, as text. The plan's `steps` are taken in turn,
each a pattern, the number of its match that counts, and code to run then.
"""

import errno
import json
import os
import re
import resource
import signal
import subprocess
import sys
import threading
from pathlib import Path

_EVENTS = ("import", "open", "os.", "subprocess.Popen", "sqlite3.connect", "fcntl.flock")


def stop(name):
    os.kill(os.getpid(), getattr(signal, name))


def fill(folder):
    """Where no small disk is mounted there, no file may grow from now on."""
    if not os.path.ismount(folder):
        resource.setrlimit(resource.RLIMIT_FSIZE, (0, resource.RLIM_INFINITY))
        return
    with Path(folder, "filler").open("wb", buffering=0) as file:
        try:
            while True:
                file.write(bytes(1 << 16))
        except OSError as error:
            assert error.errno == errno.ENOSPC


class Saboteur:
    def __init__(self, plan):
        self._steps, self._matches, self._lock = plan["steps"], 0, threading.Lock()
        # A pipe, since a full disk would take no note.
        self._notes = plan["notes"]

    def note(self, line):
        os.write(self._notes, f"{line}\n".encode())

    def hear(self, event, arguments):
        if not self._steps or not event.startswith(_EVENTS) or not self._lock.acquire(blocking=False):
            return
        try:
            pattern, number, code = self._steps[0]
            text = " ".join(map(str, (event, *arguments[:2])))
            self._matches += bool(re.search(pattern, text))
            if self._matches == number:
                self._steps, self._matches = self._steps[1:], 0
                self.note(f"step {text[:200]!r}")
                exec(code)
        finally:
            self._lock.release()


def main():
    saboteur, start = Saboteur(json.loads(sys.argv.pop(1))), subprocess.Popen.__init__

    def start_and_note(process, *arguments, **keys):
        start(process, *arguments, **keys)
        saboteur.note(f"pid {process.pid}")

    subprocess.Popen.__init__ = start_and_note
    signal.signal(signal.SIGINT, signal.default_int_handler)
    from rulerent.cli.main import main

    sys.addaudithook(saboteur.hear)
    sys.exit(main())


if __name__ == "__main__":
    main()
