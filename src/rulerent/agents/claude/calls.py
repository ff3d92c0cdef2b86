"""From a tool call to the checks that decide it."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from rulerent.agents.claude.file_tools import PATH_FIELDS, SEARCH_TOOLS, read_steps, write_steps
from rulerent.agents.claude.other_tools import other_steps, parameter_steps
from rulerent.agents.claude.session import Session
from rulerent.agents.claude.shell import shell_steps
from rulerent.agents.claude.steps import Step, by_rule, maybe


def call_steps(session: Session, tool: str, fields: Mapping[str, Any]) -> Iterator[Step]:
    yield from (by_rule(entry, f"every {tool} call") for entry in session.rules.whole("deny", tool))
    yield from parameter_steps(session, "deny", tool, fields)
    asks = parameter_steps(session, "ask", tool, fields)
    for step in _tool_steps(session, tool, fields):
        if step.decision != "deny":
            yield from asks
        yield step


def _tool_steps(session: Session, tool: str, fields: Mapping[str, Any]) -> Iterable[Step]:
    if tool in SEARCH_TOOLS:
        return _search_steps(session, tool, fields)
    if tool != "Bash" and tool not in PATH_FIELDS:
        return other_steps(session, tool, fields)
    name = PATH_FIELDS.get(tool, "command")
    subject = fields.get(name)
    if not isinstance(subject, str) or not subject.strip():
        return [maybe("ask", f"The {tool} call has no `{name}`.")]
    if tool == "Bash":
        return shell_steps(session, subject)
    path = session.folders.absolute(subject, session.cwd)
    return read_steps(session, tool, path) if tool == "Read" else write_steps(session, tool, path)


def _search_steps(session: Session, tool: str, fields: Mapping[str, Any]) -> Iterable[Step]:
    if tool == "Glob" and str(fields.get("pattern")).startswith(("/", "~", "..")):
        return [maybe("ask", "A Glob pattern that leaves its folder is not modelled.")]
    return read_steps(session, tool, session.folders.absolute(str(fields.get("path") or "."), session.cwd))
