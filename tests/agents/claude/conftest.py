import json

import pytest

from rulerent.agents.claude.scopes import read_settings
from rulerent.agents.launch import Launch


@pytest.fixture
def launch(tmp_path):
    root = tmp_path / "project"
    (root / ".git").mkdir(parents=True)
    return Launch.at(root, root)


@pytest.fixture
def settings(launch):
    """Writes files by scope, and reads them back. Lists given by name go into the project's file."""
    paths = {
        "project": launch.root / ".claude/settings.json",
        "local": launch.root / ".claude/settings.local.json",
        "user": launch.claude_dir / "settings.json",
        "managed": launch.managed_dir / "managed-settings.json",
    }

    def write(**given):
        lists = {name: given.pop(name) for name in ("allow", "ask", "deny") if name in given}
        for scope, content in ({"project": {"permissions": lists}} | given).items():
            paths[scope].parent.mkdir(parents=True, exist_ok=True)
            data = content if isinstance(content, bytes) else json.dumps(content, indent=1).encode()
            paths[scope].write_bytes(data)
        return read_settings(launch)

    return write
