"""Where a command's words go: results to stdout, progress and warnings to stderr."""

import json
import re
import sys
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache

from rich.text import Text

from rulerent.experiments.progress import Progress
from rulerent.reports.format import FORMAT, Document
from rulerent.reports.layout import printable

_SECONDS_A_LINE = 15
_STEERING = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def show(as_json: bool, document: Document, lines: Iterable[Text]) -> None:
    for warning in document.get("warnings", ()):
        warn(warning)
    if as_json:
        print(json.dumps({"format": FORMAT, **document}, indent=2))
    elif lines := list(lines):
        _print(lines, stderr=False)


def aside(lines: Iterable[Text]) -> None:
    _print(lines, stderr=True)


def _print(lines: Iterable[Text], stderr: bool) -> None:
    # Slow to import, and JSON does without.
    from rich.console import Console

    Console(stderr=stderr, soft_wrap=True, highlight=False).print(_inert(Text("\n").join(lines)))


def _inert(text: Text) -> Text:
    """The last guard against a file's text that would steer the terminal. Styles keep their places."""
    text.plain = _STEERING.sub("\ufffd", text.plain)
    return text


@cache
def warn(warning: str) -> None:
    """Once, though it may come with the plan and again with the result."""
    say("warning", warning)


def say(kind: str, message: str) -> None:
    style = "bold red" if kind == "error" else "bold yellow"
    aside([Text.assemble((kind, style), ": ", printable(message))])


class _Lines:
    """For a log: a line when the work on a policy or model starts, and then one now and again."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._begun: set[str] = set()
        self._stage, self._done, self._steps, self._said_at = "", 0, 0, 0.0

    def begin(self, policy: str, stage: str, steps: int) -> None:
        if (name := printable(f"{policy}: {stage}")) != self._stage:
            self._stage, self._done, self._steps = name, 0, 0
        self._steps += steps
        if policy not in self._begun:
            self._begun.add(policy)
            self._say(str(steps))

    def advance(self) -> None:
        with self._lock:
            self._done += 1
            if time.monotonic() - self._said_at > _SECONDS_A_LINE:
                self._say(f"{self._done} of {self._steps}")

    def _say(self, count: str) -> None:
        self._said_at = time.monotonic()
        print(f"{self._stage} ({count})", file=sys.stderr, flush=True)


@contextmanager
def progress() -> Iterator[Progress]:
    if not sys.stderr.isatty():
        yield _Lines()
        return
    from rulerent.cli.bar import progress_bar

    with progress_bar() as bar:
        yield bar
