import pytest
from in_process import project as project
from studies import Lab


@pytest.fixture
def lab(project, monkeypatch):
    return Lab(project, monkeypatch)
