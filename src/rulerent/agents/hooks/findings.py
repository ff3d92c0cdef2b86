"""What is provably wrong with an agent's hooks."""

from collections.abc import Iterator, Sequence

from rulerent.agents.claude.scopes import SettingsFile
from rulerent.agents.hooks.hook import RegisteredHook
from rulerent.agents.hooks.matchers import condition_findings, matcher_findings
from rulerent.agents.hooks.refusals import refusal_findings
from rulerent.agents.hooks.registry import hook_sources
from rulerent.agents.hooks.scripts import script_findings
from rulerent.agents.launch import Launch
from rulerent.agents.protocol import Agent
from rulerent.core.finding import Finding, Severity, finding


def hook_findings(
    launch: Launch, agent: Agent, *, settings: Sequence[SettingsFile] | None = None
) -> list[Finding]:
    """A project that is not trusted is judged too, since its faults are there for whoever trusts it."""
    findings: list[Finding] = []
    for source in hook_sources(launch, agent, settings=settings):
        table = source.table
        findings += table.findings
        if source.switch and table.hooks:
            consequence = f"This switches off the hooks in {table.shown}."
            remedy = "Remove it if you rely on them."
            findings.append(finding("hooks-disabled", Severity.WARNING, source.switch, consequence, remedy))
        elif not table.void:
            findings += (each for hook in table.hooks for each in _of_hook(hook, launch))
    # The hooks of one group share its matcher.
    return list(dict.fromkeys(findings))


def _of_hook(hook: RegisteredHook, launch: Launch) -> Iterator[Finding]:
    dead = [*matcher_findings(hook), *condition_findings(hook)]
    yield from dead
    if hook.kind == "command" and hook.is_posix:
        never_runs = any(each.severity is Severity.ERROR for each in dead)
        yield from script_findings(hook, launch, runs=not never_runs)
        yield from refusal_findings(hook, launch)
