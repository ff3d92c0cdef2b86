import pytest
from studies import Lab


@pytest.fixture
def lab(project, monkeypatch):
    return Lab(project, monkeypatch)
