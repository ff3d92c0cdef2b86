"""Runs a target on one input, and keeps the shortest input for each place that fails."""

import signal
import time
import traceback
from pathlib import Path


class TooSlow(BaseException):
    """No Exception, so that no parser catches it."""


class Findings:
    def __init__(self, target, folder):
        self._target, self._folder = target, folder / "findings"
        signal.signal(signal.SIGVTALRM, _stop)

    def attempt(self, data, most_seconds=3):
        """The CPU seconds that it took."""
        start = time.process_time()
        try:
            signal.setitimer(signal.ITIMER_VIRTUAL, most_seconds)
            try:
                self._target.run(data)
            finally:
                signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        except (Exception, TooSlow) as error:
            self._keep(error, data)
        except KeyboardInterrupt as error:
            # The `regex` package turns any signal's exception into this one.
            if time.process_time() - start < most_seconds * 0.9:
                raise
            self._keep(TooSlow().with_traceback(error.__traceback__), data)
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
