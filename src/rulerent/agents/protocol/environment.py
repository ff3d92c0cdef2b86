"""The variables that an agent sets for its hooks."""

from rulerent.agents.protocol.names import Agent


def hook_environment(agent: Agent, project_dir: str) -> dict[str, str]:
    # Codex names the project in no variable, so a hook that leans on Claude Code's must fail here too.
    if agent == "codex":
        return {}
    return {"CLAUDE_PROJECT_DIR": project_dir, "CLAUDECODE": "1"}
