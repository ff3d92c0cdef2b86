import pytest
from agents.loading.trees import Tree

from rulerent.agents.loading import LOADERS, has_config, load_pile
from rulerent.agents.prose_findings import prose_findings


@pytest.fixture
def findings(tmp_path):
    """Writes the files, and gives the findings for all agents in use."""

    def find(files, cwd="."):
        launch = Tree(tmp_path).write(files).launch(cwd)
        piles = [load_pile(launch, agent) for agent in LOADERS if has_config(launch, agent)]
        return prose_findings(launch, piles)

    return find
