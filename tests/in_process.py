"""A `project` whose commands run in the test's own process. A conftest imports it."""

import io
import signal
from contextlib import redirect_stderr, redirect_stdout

import pytest
from projects import Project, Run

from rulerent.cli import main, output


class InProcess(Project):
    """A new process would spend most of a test's time on importing an SDK."""

    def run(self, *arguments):
        output.warn.cache_clear()
        handlers = {stop: signal.getsignal(stop) for stop in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)}
        try:
            with redirect_stdout(io.StringIO()) as stdout, redirect_stderr(io.StringIO()) as stderr:
                status = main.main([*arguments, "-C", str(self.root)])
        finally:
            for stop, handler in handlers.items():
                signal.signal(stop, handler)
        return Run(status, stdout.getvalue(), stderr.getvalue())


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO())
    return InProcess(tmp_path / "my project")
