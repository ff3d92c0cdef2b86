"""The tool calls that Claude Code and Codex have logged."""
