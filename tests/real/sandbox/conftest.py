"""The real bubblewrap. Every attempt is aimed at a file or a server that the test itself makes."""

import shutil

import pytest
from in_process import project

__all__ = ["project"]


@pytest.fixture(autouse=True)
def bubblewrap(monkeypatch):
    if not shutil.which("bwrap"):
        pytest.skip("bubblewrap is not installed")
    monkeypatch.delenv("RULERENT_SANDBOX", raising=False)
