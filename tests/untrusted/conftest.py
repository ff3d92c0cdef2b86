import pytest
from in_process import project

__all__ = ["outside", "project"]


@pytest.fixture
def outside(tmp_path):
    """A folder beside the project, which no command may change."""
    folder = tmp_path / "outside"
    folder.mkdir()
    return folder
