"""The hooks of every scope."""

from collections.abc import Sequence
from dataclasses import dataclass

from rulerent.agents.claude.scopes import SettingsFile, read_settings
from rulerent.agents.codex.config import hooks_layer, read_config
from rulerent.agents.hooks.claude_hooks import claude_switch, claude_table
from rulerent.agents.hooks.codex_hooks import codex_switch, codex_tables, user_verdict
from rulerent.agents.hooks.hook import RegisteredHook
from rulerent.agents.hooks.table import HookTable
from rulerent.agents.launch import Launch
from rulerent.agents.protocol import Agent
from rulerent.core.finding import Place


@dataclass(frozen=True)
class HookSource:
    table: HookTable
    is_loaded: bool
    """False in a project that Codex does not trust."""
    switch: Place | None
    """The setting that switches its hooks off."""


def hook_sources(
    launch: Launch,
    agent: Agent,
    *,
    settings: Sequence[SettingsFile] | None = None,
    trusted: bool | None = None,
    as_run: bool = False,
) -> list[HookSource]:
    """`settings` stand in for Claude Code's files. `trusted` and `as_run` matter to Codex alone.

    `as_run` gives the files that it takes in place of a worktree's own.
    """
    if agent == "codex":
        config = read_config(launch, trusted=trusted)
        return [
            HookSource(table, layer.is_loaded, codex_switch(config))
            for layer in config.layers
            for table in codex_tables(launch, hooks_layer(launch, layer) if as_run else layer)
        ]
    files = read_settings(launch) if settings is None else settings
    return [HookSource(claude_table(file), True, claude_switch(file.scope, files)) for file in files]


def registered_hooks(
    launch: Launch,
    agent: Agent,
    *,
    settings: Sequence[SettingsFile] | None = None,
    trusted: bool | None = None,
) -> list[RegisteredHook]:
    """Those in force: none that is malformed, switched off, or in a file that the agent passes over."""
    hooks = [
        hook
        for source in hook_sources(launch, agent, settings=settings, trusted=trusted, as_run=True)
        if source.is_loaded and not source.switch and not source.table.void
        for hook in source.table.hooks
    ]
    if agent == "claude-code":
        return hooks
    config = read_config(launch)
    return [hook for hook in hooks if user_verdict(hook, launch, config).get("enabled") is not False]
