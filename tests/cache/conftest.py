import shutil
import sys
from pathlib import Path

import pytest
from in_process import project

__all__ = ["project"]


@pytest.fixture(autouse=True)
def small_machine(monkeypatch, tmp_path):
    """Each sweep looks at every program on PATH, and starts a warm Python for each core."""
    (folder := tmp_path / "programs").mkdir()
    for name in ("find", "git", "grep", "sh"):
        (folder / name).symlink_to(shutil.which(name))
    (folder / "python3").symlink_to(Path(sys.executable).resolve())
    monkeypatch.setenv("PATH", str(folder))
    monkeypatch.setattr("rulerent.experiments.trials.cores", lambda: 1)
