"""One warm Python, as rulerent sees it. Its other half is `guest/server.py`."""

import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from rulerent.policies.warm.guest import wire
from rulerent.workspace.process import OUTPUT_LIMIT, Finished, Resident

_MOST_BYTES = 16 << 20
_MOST_IN_FIRST_BYTE = 4
"""Of a reply's length. Text that something else printed would be taken for a length of many megabytes."""
_SPARE_SECONDS = 30
"""The server keeps the time of a trial. This is for a server that has itself been stopped."""

Lesson = tuple[tuple[str, str | bytes], bytes]


class Lessons:
    """What has been compiled and parsed for one command, for all its servers."""

    def __init__(self) -> None:
        self.all: list[Lesson] = []
        self._bytes = 0

    def add(self, lessons: Sequence[Lesson]) -> None:
        for lesson in lessons:
            (_, text), result = lesson
            # Past the limit each fork does its own work, which is slower and no less right.
            if self._bytes < _MOST_BYTES:
                self._bytes += len(text) + len(result)
                self.all.append(lesson)


class Server:
    def __init__(self, process: Resident, lessons: Lessons) -> None:
        self.process, self._lessons = process, lessons
        self._taught = 0

    def obstacle(self, timeout: float) -> str:
        """Waits until it is ready. Says why it cannot be used, if it cannot."""
        said = self._reply(timeout)
        if not isinstance(said, str):
            return "its Python did not start as a warm process"
        if not said and self.process.has_complained():
            return "its Python prints something as it starts"
        return said

    def run(self, stdin: bytes, cwd: Path, variables: Mapping[str, str], timeout: float) -> Finished | None:
        """None if the server has gone."""
        new = self._lessons.all[self._taught :]
        self._taught += len(new)
        self.process.write(wire.packed((stdin, str(cwd), dict(variables), timeout, OUTPUT_LIMIT, new)))
        reply = self._reply(timeout + _SPARE_SECONDS)
        if reply is None:
            return None
        status, stdout, stderr, cut, lessons = reply
        self._lessons.add(lessons)
        return Finished(status, stdout.decode(errors="replace"), stderr.decode(errors="replace"), cut)

    def _reply(self, timeout: float) -> Any:
        data, reply, deadline = bytearray(), None, time.monotonic() + timeout
        while reply is None and (chunk := self.process.read(deadline)):
            data += chunk
            if data[0] > _MOST_IN_FIRST_BYTE:
                return None
            reply = wire.unpacked(data)
        return reply
