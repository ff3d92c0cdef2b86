"""Whether the user has accepted Claude Code's trust dialog for a project."""

import json
from pathlib import Path

from rulerent.agents.launch import Launch


def is_trusted(launch: Launch) -> bool:
    """Without the user's config, the project counts as trusted: so it is for anyone who works in it."""
    if not launch.user:
        return True
    is_moved = launch.claude_dir != launch.home / ".claude"
    projects = _projects((launch.claude_dir if is_moved else launch.home) / ".claude.json")
    record = projects.get(str(launch.git_root or launch.cwd))
    return isinstance(record, dict) and record.get("hasTrustDialogAccepted") is True


def _projects(path: Path) -> dict[str, object]:
    try:
        state = json.loads(path.read_bytes()) if path.is_file() else None
    except (OSError, ValueError, RecursionError):
        return {}
    projects = state.get("projects") if isinstance(state, dict) else None
    return projects if isinstance(projects, dict) else {}
