"""What the plan says of Claude Code."""

import re
from collections.abc import Iterator, Sequence

from rulerent.models.agent.claude_settings import ClaudeSettings
from rulerent.models.agent.output import table
from rulerent.models.agent.servers import is_loopback, place_of

_ROUTING = re.compile(r"(?:ANTHROPIC|CLAUDE|AWS)\w*_URL\w*|(?:HTTPS?|ALL)_PROXY|OTEL_\w*_ENDPOINT", re.I)
_CLOUDS = ("BEDROCK", "VERTEX", "FOUNDRY")
_HELPERS = ("apiKeyHelper", "awsAuthRefresh", "awsCredentialExport", "gcpAuthRefresh", "otelHeadersHelper")
_MODES = {
    "default": "what they do not allow is refused",
    "acceptEdits": "edits in the copy are accepted, and all else that they do not allow is refused",
}


def route(settings: ClaudeSettings) -> str:
    url = settings.variable("ANTHROPIC_BASE_URL")
    clouds = (
        name.title() for name in _CLOUDS if settings.variable(f"CLAUDE_CODE_USE_{name}") in ("1", "true")
    )
    where = next(clouds, place_of(url) if url else "api.anthropic.com")
    return f"your `claude` program, with your login, which calls {where}"


def foreign_host(settings: ClaudeSettings) -> str | None:
    """A project's settings can send the user's login elsewhere, as `base_url` can a key."""
    variables = (pair for file in settings.own for pair in table(file.document, "env").items())
    urls = [str(value) for name, value in variables if value and _ROUTING.fullmatch(name)]
    hosts = {place_of(url) for url in urls if not is_loopback(url)} - {"api.anthropic.com"}
    return ",".join(sorted(re.sub(r":\d+$", "", host) for host in hosts)) or None


def text_notes(settings: ClaudeSettings) -> Iterator[str]:
    for file in settings.own:
        for key in _HELPERS:
            if key in file.document:
                yield f"Claude Code may run the command that {file.shown} gives as {key}."
        # A variable can load a program into it, or name a host in a way that `foreign_host` does not know.
        if names := table(file.document, "env"):
            yield f"{file.shown} sets these variables for Claude Code: {', '.join(names)}."


def task_notes(settings: ClaudeSettings, mode: str, allow: Sequence[str]) -> Iterator[str]:
    if mode not in _MODES:
        yield "In a task, permissions are BYPASSED: Claude Code may run anything on this machine, as you."
    else:
        yield f"In a task, the project's permission rules and yours hold: {_MODES[mode]}."
    allowed = [*settings.allowed, *allow]
    if mode == "default" and not any(rule.startswith(("Edit", "Write")) for rule in allowed):
        yield 'The project allows no edit. For a task that changes files, set permissions = "accept-edits".'
    if allow:
        yield f"`options` also allows {', '.join(allow)}."
    yield "Hooks, allowed commands and a task's check run in a copy of the project, as you, with no sandbox."
