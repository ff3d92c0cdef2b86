"""What runs in a Dask worker's own process: it starts a sweep's station, and passes orders on to it."""

import asyncio
import itertools
import os
import socket
import subprocess
import sys
import threading
import uuid
from collections.abc import Sequence
from concurrent.futures import Future
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any

from rulerent.experiments.cluster.messages import Order, Reply
from rulerent.workspace.temporary import temporary_folder

_STATIONS: dict[str, "_Line"] = {}
"""By sweep."""


class _Line:
    """To a station. The station ends when the line closes, as it does when this process is killed."""

    def __init__(self, sweep: str, worker: str) -> None:
        self._sweep, self._worker, self._name = sweep, worker, uuid.uuid4().hex
        self._socket, theirs = socket.socketpair()
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", f"{__package__}.station", str(theirs.fileno())],
                stdin=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                start_new_session=True,
            )
        self._connection = Connection(os.dup(self._socket.fileno()))
        self._waiting: dict[int, Future[Reply]] = {}
        self._numbers, self._lock, self._is_open = itertools.count(), threading.Lock(), True
        self._listener = threading.Thread(target=self._listen, daemon=True)
        self._listener.start()

    def ask(self, message: object) -> Reply:
        reply: Future[Reply] = Future()
        with self._lock:
            if not self._is_open:
                return Reply(self._worker, None)
            number = next(self._numbers)
            self._waiting[number] = reply
            with suppress(OSError):
                self._connection.send((number, message))
        return reply.result()

    def close(self) -> None:
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)
        self._listener.join()

    def _listen(self) -> None:
        with suppress(EOFError, OSError):
            while True:
                number, answer = self._connection.recv()
                self._waiting.pop(number).set_result(Reply(self._worker, self._name, answer))
        with self._lock:
            self._is_open = False
            self._connection.close()
            self._socket.close()
        if _STATIONS.get(self._sweep) is self:
            del _STATIONS[self._sweep]
        for reply in self._waiting.values():
            reply.set_result(Reply(self._worker, None))
        if self._process.wait():
            # Making a folder removes those whose owner was killed.
            with temporary_folder():
                pass


def carry_out(sweep: str, orders: Sequence[Order]) -> Reply:
    """The task that the scheduler hands out."""
    from distributed import get_worker

    return _ask(sweep, get_worker().address, orders)


async def open_station(sweep: str, release: str, job: bytes, dask_worker: Any) -> Reply:
    await close_station(sweep)
    line = _STATIONS[sweep] = _Line(sweep, dask_worker.address)
    return await asyncio.to_thread(line.ask, (release, job))


async def ask_station(sweep: str, orders: Sequence[Order], dask_worker: Any) -> Reply:
    """For one worker in particular. Without orders, it tells the station that the client is alive."""
    return await asyncio.to_thread(_ask, sweep, dask_worker.address, orders)


async def close_station(sweep: str) -> None:
    if line := _STATIONS.get(sweep):
        await asyncio.to_thread(line.close)


def _ask(sweep: str, worker: str, orders: Sequence[Order]) -> Reply:
    line = _STATIONS.get(sweep)
    return line.ask(orders) if line else Reply(worker, None)
