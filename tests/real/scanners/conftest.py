"""The real scanners, from PATH or from where `make test-real` installs them."""

import os
import shutil
from pathlib import Path

import pytest
from in_process import project

__all__ = ["project"]


def _on_path(name, monkeypatch):
    installed = Path(os.environ.get("RULERENT_REAL_PREFIX", ".real"), "scanners/bin").absolute()
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}{os.pathsep}{installed}")
    if not shutil.which(name):
        pytest.skip(f"{name} is not installed")


@pytest.fixture
def gitleaks(private_home, monkeypatch):
    _on_path("gitleaks", monkeypatch)


@pytest.fixture
def semgrep(private_home, monkeypatch):
    _on_path("semgrep", monkeypatch)
