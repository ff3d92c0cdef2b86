"""Whether an agent calls a hook."""

from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any

import regex

from rulerent.agents.protocol.names import Agent, Event
from rulerent.core.errors import InputError
from rulerent.core.hints import excerpt
from rulerent.core.limits import REPEATS, repeats_in

_SECONDS = 5
_NAME_LIST = {"claude-code": r"[A-Za-z0-9_|, -]+", "codex": r"[A-Za-z0-9_|]+"}
_ALIASES: Mapping[Agent, Mapping[str, tuple[str, ...]]] = {
    "claude-code": {"Agent": ("Task",)},
    "codex": {"apply_patch": ("Write", "Edit")},
}

# Python accepts these. JavaScript (Claude Code) or Rust (Codex) does not, and the hook is never called.
_REFUSED = {
    "claude-code": r"\(\?(?:[a-zA-Z]+\)|[P>#])|[*+?}]\+",
    "codex": r"\(\?(?:<?[=!]|[>#])",
}
_ESCAPE_OR_CLASS = regex.compile(r"\\.|\[(?:\\.|[^\]\\])*\]")


def is_called(payload: Mapping[str, Any], *, agent: Agent, event: Event | None, matcher: str | None) -> bool:
    """Whether a hook registered for `event` and `matcher` gets this payload. None stands for any."""
    if event is not None and payload["hook_event_name"] != event:
        return False
    if payload["hook_event_name"] == "UserPromptSubmit":
        return True
    return admits(matcher, payload["tool_name"], agent=agent)


def admits(matcher: str | None, tool: str, *, agent: Agent) -> bool:
    if not matcher or matcher == "*":
        return True
    names = (tool, *_ALIASES[agent].get(tool, ()))
    if (listed := listed_names(matcher, agent)) is not None:
        return any(name in listed for name in names)
    pattern = _compile(matcher, agent)
    try:
        return pattern is not None and any(pattern.search(name, timeout=_SECONDS) for name in names)
    except TimeoutError:
        raise _beyond_reach(matcher, f"takes more than {_SECONDS} s on {tool}") from None


def any_of(matchers: Iterable[str | None], *, agent: Agent) -> str | None:
    """One matcher that admits just the tools that any of these admits."""
    distinct = list(dict.fromkeys(matcher or "*" for matcher in matchers))
    if "*" in distinct:
        return None
    if len(distinct) == 1:
        return distinct[0]
    names = "|".join(
        dict.fromkeys(name for matcher in distinct for name in listed_names(matcher, agent) or ())
    )
    patterns = [matcher for matcher in distinct if listed_names(matcher, agent) is None]
    if not patterns:
        return names or distinct[0]
    # Inside a regex, a bare "Edit" would admit NotebookEdit too.
    return "|".join(f"(?:{pattern})" for pattern in patterns) + (f"|^(?:{names})$" if names else "")


def compiles(matcher: str | None, agent: Agent) -> bool:
    return not matcher or matcher == "*" or _compile(matcher, agent) is not None


def check_matcher(matcher: str | None, agent: Agent) -> None:
    if not compiles(matcher, agent):
        raise InputError(
            f"The matcher {matcher!r} is not a valid regular expression for {agent}, "
            'so the hook is never called. Correct it, or list tool names, as in "Edit|Write".',
            slug="bad-matcher",
        )


def listed_names(matcher: str, agent: Agent) -> list[str] | None:
    """The exact names in a matcher; None if it is a regex."""
    if not regex.fullmatch(_NAME_LIST[agent], matcher):
        return None
    return [name.strip() for name in regex.split("[|,]", matcher) if name.strip()]


@cache
def _compile(matcher: str, agent: Agent) -> regex.Pattern[str] | None:
    if regex.search(_REFUSED[agent], _ESCAPE_OR_CLASS.sub("x", matcher)):
        return None
    if agent == "claude-code":
        matcher = _ESCAPE_OR_CLASS.sub(_as_javascript_reads, matcher)
    if repeats_in(matcher) > REPEATS.most:
        raise _beyond_reach(matcher, f"has {REPEATS.excess()}")
    try:
        return regex.compile(matcher)
    except RecursionError:
        raise _beyond_reach(matcher, "is nested too deeply") from None
    except (regex.error, ValueError, KeyError, OverflowError):
        return None


def _beyond_reach(matcher: str, fault: str) -> InputError:
    message = f"The matcher {excerpt(matcher)} {fault}, so what it admits is unknown. Simplify it."
    return InputError(message, slug="over-limit")


def _as_javascript_reads(match: regex.Match[str]) -> str:
    """JavaScript has no POSIX classes, and takes `\\A` and its like for plain letters."""
    text = match[0]
    if text.startswith("["):
        return text.replace("[:", r"\[:") if not text.startswith("[:") else text
    return text[1] if text[1].isalpha() and text[1] not in "bBdDsSwWfnrtvux" else text
