"""The places in a call where a text can stand: a command, a file's path, what is written, and so on."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from rulerent.core.case import Case, Input
from rulerent.corpus.placeholders import Placeholders
from rulerent.project.rules import PolicyRules
from rulerent.syntax.patterns.readings import HOLE

_ROUTING = ("tool_name", "hook_event_name")
_MOST_OF_CORPUS = 12
_TOOLS: dict[str, dict[str, str]] = {
    "Read": {"file_path": "notes.txt"},
    "Write": {"file_path": "src/app.js", "content": "hello"},
    "Edit": {"file_path": "src/app.js", "old_string": "TODO", "new_string": "hello"},
    "WebFetch": {"url": "https://example.com/", "prompt": "Summarise the page."},
    "WebSearch": {"query": "hello"},
    "Grep": {"pattern": "TODO", "path": "src"},
    "Glob": {"pattern": "*.md"},
    "Agent": {"subagent_type": "general-purpose", "prompt": "Review the change."},
    "Bash": {"command": "ls"},
}
_FIELDS_READ = re.compile(
    r"""(?i)tool_?input["'\]]*(?:, *\{\}\))?\??(?:\.get\(["']|\[["']|\.)(?!get\b)(\w+)"""
)


@dataclass(frozen=True)
class Shape:
    template: str
    """The input as JSON, with a hole."""
    branch: str | None = None
    key: str = field(default="command", compare=False)
    """The name of the field with the hole."""
    cost: float = field(default=0, compare=False)

    def holding(self, text: str) -> Input:
        filled: Input = json.loads(self.template.replace(HOLE, json.dumps(text)[1:-1]))
        return filled


def shape_of(template: Input, key: str = "command", cost: float = 0, branch: str | None = None) -> Shape:
    return Shape(json.dumps(template, ensure_ascii=False), branch, key, cost)


def shapes_for(rules: PolicyRules, cases: Sequence[Case], placeholders: Placeholders) -> list[Shape]:
    """Those of the corpus, and then those that the policy's code hints at."""
    found: dict[tuple[object, ...], Shape] = {}
    whole = "text" if rules.config.event == "UserPromptSubmit" else "command"
    for case in cases:
        given = placeholders.fill(case.input)
        tool = None if isinstance(given, str) else given.get("tool_name")
        for key, template in _holes(given, whole):
            if len(found) < _MOST_OF_CORPUS:
                found.setdefault((tool, key, case.branch), shape_of(template, key, 0, case.branch))
    source = "\n".join(file.decode(file.content) for file in (*rules.files, *rules.programs))
    for tool, key, template in _hinted(rules, source):
        found.setdefault((tool, key, None), shape_of(template, key, 1))
    if re.search(r"(?i)show-current|abbrev-ref|symbolic-ref|_branch\b", source):
        found.setdefault((None, "command", "main"), shape_of(HOLE, cost=2, branch="main"))
    return list(found.values())


def _hinted(rules: PolicyRules, source: str) -> Iterator[tuple[str | None, str, Input]]:
    is_about_tools = rules.config.kind == "hook" and rules.config.event != "UserPromptSubmit"
    yield None, "command" if is_about_tools else "text", HOLE
    if not is_about_tools:
        return
    read = list(dict.fromkeys(_FIELDS_READ.findall(source)))
    named = [tool for tool in _TOOLS if re.search(rf"\b{tool}\b", f"{source} {rules.config.matcher}")]
    for tool, fields in _TOOLS.items():
        for key in fields if tool != "Bash" else ():
            is_telling = key in read or ("_" in key and key in source) or f'"{key}"' in source
            if (is_telling and (tool in named or tool in ("Read", "Write", "Edit", "WebFetch"))) or (
                tool in named and re.search(rf"\b{key}\b", source)
            ):
                yield tool, key, {"tool_name": tool, "tool_input": {**fields, key: HOLE}}
    for key in (key for key in read if not any(key in fields for fields in _TOOLS.values())):
        for tool in named[-2:] or ["Bash"]:
            yield tool, key, {"tool_name": tool, "tool_input": {**_TOOLS[tool], key: HOLE}}
    if rules.config.event == "PostToolUse" or "tool_response" in source:
        yield None, "text", {"text": HOLE}
    if rules.config.event is None and "prompt" in source and "tool_input" not in source:
        yield None, "prompt", {"prompt": HOLE}
    if "tool_name" in source:
        yield None, "tool_name", {"tool_name": HOLE, "tool_input": {}}


def _holes(value: Any, key: str) -> Iterator[tuple[str, Any]]:
    """The value with each of its strings, in turn, made a hole."""
    if isinstance(value, str) and key not in _ROUTING:
        yield key, HOLE
    elif isinstance(value, Mapping):
        for name, item in value.items():
            yield from ((inner, {**value, name: holed}) for inner, holed in _holes(item, name))
    elif isinstance(value, list) and value:
        yield from ((inner, [*value[:-1], holed]) for inner, holed in _holes(value[-1], key))
