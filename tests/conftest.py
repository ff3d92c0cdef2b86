import os
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from projects import Project

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def private_home(tmp_path_factory, monkeypatch):
    for name in list(os.environ):
        if name.startswith(
            ("CLAUDE", "ANTHROPIC", "CODEX", "OPENAI", "GEMINI", "CURSOR", "COPILOT", "RULERENT_SANDBOX")
        ):
            monkeypatch.delenv(name)
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("RULERENT_MANAGED_DIR", str(home / "managed"))
    monkeypatch.setenv("RULERENT_TRACEBACK", "1")
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    return home


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "my project")
