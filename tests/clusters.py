"""A real Dask cluster on loopback, each part in a process and a temporary folder of its own."""

import os
import select
import subprocess
import sys
from pathlib import Path

_SCHEDULER = """
import asyncio
from distributed import Scheduler
async def main():
    async with Scheduler(host="127.0.0.1", port=0, dashboard=False, dashboard_address="127.0.0.1:0") as one:
        one.http_server.stop()
        print(one.address, flush=True)
        await one.finished()
asyncio.run(main())
"""
_WORKER = """
import asyncio, sys
from distributed import Worker
async def main():
    quiet = {"dashboard": False, "dashboard_address": "127.0.0.1:0", "memory_limit": 0}
    async with Worker(sys.argv[1], host="127.0.0.1", nthreads=1, **quiet) as one:
        one.http_server.stop()
        print(one.address, flush=True)
        await one.finished()
asyncio.run(main())
"""


class Cluster:
    def __init__(self, folder: Path):
        self._folder, self._started = folder, []
        self.scheduler = self._start(_SCHEDULER, {})
        self.address = _first_line(self.scheduler)

    def add_workers(self, count=1, before="", **env):
        """`before` is code that the worker runs first."""
        workers = [self._start(before + _WORKER, env, self.address) for _ in range(count)]
        for worker in workers:
            worker.address = _first_line(worker)
        return workers

    def leftovers(self):
        return sorted(self._folder.glob("*/rulerent-*"))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in reversed(self._started):
            kill(process)

    def _start(self, code, env, *arguments):
        home = self._folder / f"machine{len(self._started)}"
        home.mkdir(parents=True)
        kept = {name: os.environ[name] for name in ("PATH", "PYTHONPATH") if name in os.environ}
        with (home / "log").open("w") as log:
            process = subprocess.Popen(
                [sys.executable, "-c", code, *arguments],
                cwd=home,
                env=kept | {"HOME": str(home), "TMPDIR": str(home)} | env,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
            )
        process.home = home
        self._started.append(process)
        return process


def kill(process):
    process.kill()
    process.wait()
    process.stdout.close()


def _first_line(process):
    assert select.select([process.stdout], [], [], 120)[0], "it did not start"
    line = process.stdout.readline().strip()
    assert line.startswith("tcp://127.0.0.1:"), (process.home / "log").read_text()
    return line
