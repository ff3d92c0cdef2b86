import pytest


@pytest.fixture
def project(project):
    """With no rulerent.toml, a repository above the temporary folder would be taken for the project."""
    (project.root / ".git").mkdir()
    return project
