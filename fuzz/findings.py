"""Runs a target on one input, and keeps the shortest input for each place that fails."""

import signal
import time
import traceback
from pathlib import Path


class TooSlow(BaseException):
    """No Exception, so that no parser catches it."""


class Findings:
    def __init__(self, target, folder, most_seconds):
        self._target, self._folder, self._most_seconds = target, folder / "findings", most_seconds
        signal.signal(signal.SIGVTALRM, _stop)

    def attempt(self, data):
        """The CPU seconds that it took."""
        start = time.process_time()
        try:
            signal.setitimer(signal.ITIMER_VIRTUAL, self._most_seconds)
            try:
                self._target.run(data)
            finally:
                signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        except (Exception, TooSlow) as error:
            self._keep(error, data)
        return time.process_time() - start

    def _keep(self, error, data):
        frames = traceback.extract_tb(error.__traceback__)
        own = [frame for frame in frames if "/rulerent/" in frame.filename or "/checks/" in frame.filename]
        last = (own or frames)[-1]
        place = last.name if isinstance(error, TooSlow | RecursionError) else last.lineno
        path = self._folder / f"{type(error).__name__}-{Path(last.filename).stem}-{place}"
        if not path.exists() or len(data) < path.stat().st_size:
            path.write_bytes(data)
            report = "".join(traceback.format_exception(error, limit=-12))
            path.with_suffix(".txt").write_text(report, errors="replace")


def _stop(*_):
    raise TooSlow
