import tempfile

import pytest
from in_process import project  # noqa: F401
from paid_runs import Rig
from servers import Server

from rulerent.experiments.calls import health
from rulerent.stats import power


@pytest.fixture
def rig(project, tmp_path, monkeypatch):  # noqa: F811
    """`rig(command, kind)` sets up a project in which that command is ready to call that kind of model."""
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    monkeypatch.setenv("TMPDIR", str(scratch))
    monkeypatch.setattr(tempfile, "tempdir", None)
    monkeypatch.setattr(power, "_MOST_RUNS", 10)
    monkeypatch.setattr(health, "_FIRST_WAIT", 0.001)
    with Server() as server:
        yield lambda command, kind: Rig(project, server, command, kind, monkeypatch)
