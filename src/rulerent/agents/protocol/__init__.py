"""The hook protocols of Claude Code and Codex: what a hook is sent, when, and what its reply means."""

from rulerent.agents.protocol.environment import hook_environment
from rulerent.agents.protocol.matcher import admits, any_of, check_matcher, is_called
from rulerent.agents.protocol.names import AGENTS, EVENTS, Agent, Event
from rulerent.agents.protocol.payload import build_payload
from rulerent.agents.protocol.reply import read_reply, strongest

__all__ = [
    "AGENTS",
    "EVENTS",
    "Agent",
    "Event",
    "admits",
    "any_of",
    "build_payload",
    "check_matcher",
    "hook_environment",
    "is_called",
    "read_reply",
    "strongest",
]
