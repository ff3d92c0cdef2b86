"""Whether the user has accepted Claude Code's trust dialog for a project."""

from rulerent.agents.claude.json_files import object_in
from rulerent.agents.launch import Launch


def is_trusted(launch: Launch) -> bool:
    """Without the user's config, the project counts as trusted: so it is for anyone who works in it."""
    if not launch.user:
        return True
    projects = object_in(launch.claude_state, "projects")
    record = projects.get(str(launch.claude_project))
    return isinstance(record, dict) and record.get("hasTrustDialogAccepted") is True
