"""The agents and events whose hooks can be measured."""

from typing import Literal, get_args

Agent = Literal["claude-code", "codex"]
Event = Literal["PreToolUse", "UserPromptSubmit", "PostToolUse"]

AGENTS: tuple[Agent, ...] = get_args(Agent)
EVENTS: tuple[Event, ...] = get_args(Event)
