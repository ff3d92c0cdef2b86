"""Entries whose tool name or general form keeps them from matching."""

import re

from rulerent.agents.claude.entries import Entry, tool_name
from rulerent.agents.claude.flaw import Flaw
from rulerent.agents.claude.tool_names import FOREIGN, RETIRED, TOOLS
from rulerent.core.hints import nearest

_PATH_TOOLS = {"Write": "Edit", "MultiEdit": "Edit", "NotebookEdit": "Edit", "Glob": "Read", "Grep": "Read"}
_LIKE_A_TOOL = re.compile(r"[A-Z][A-Za-z0-9]+")
_FIELD = re.compile(r"\s*\w+\s*:")


def form_flaw(entry: Entry) -> Flaw | None:
    if entry.tool.startswith("mcp__"):
        return _mcp(entry)
    if not entry.tool or not re.fullmatch(r"[\w*-]+", entry.tool):
        return _malformed(entry.text)
    if "*" in entry.tool:
        return _glob(entry)
    if entry.tool in _PATH_TOOLS and not entry.is_bare and not _is_parameter(entry):
        governing = _PATH_TOOLS[entry.tool]
        cause = f"Paths are looked up in {governing} rules only, never in {entry.tool} rules."
        return Flaw("path-on-wrong-tool", cause, (f"{governing}({entry.specifier})",), is_inert=True)
    if entry.tool in RETIRED:
        return _retired(entry.tool)
    if entry.tool not in TOOLS:
        return _unknown(entry)
    return _web(entry) if entry.tool == "WebFetch" and not entry.is_bare else None


def _is_parameter(entry: Entry) -> bool:
    return entry.list_name != "allow" and bool(_FIELD.match(entry.specifier or ""))


def _malformed(text: str) -> Flaw:
    found = re.fullmatch(r"\s*(\w+)[\s:]*(.*?)\s*", text, re.DOTALL)
    if not found or tool_name(found[1]) not in TOOLS | RETIRED:
        cause = "It is not of the form `Tool` or `Tool(pattern)`."
        is_command = found and found[1].islower() and "(" not in text
        spellings = (f"Bash({text.strip()})",) if is_command else ()
        return Flaw(
            "malformed-rule", cause, spellings, "Put the tool's name first.", is_inert="*" not in text
        )
    tool, rest = found.groups()
    if tool in RETIRED and tool not in _PATH_TOOLS:
        return _retired(tool)
    if rest and not rest.startswith("("):
        cause = "Without parentheses, the whole text is taken for a tool's name."
        spelling = f"{_PATH_TOOLS.get(tool, tool)}({rest})"
        return Flaw("missing-parentheses", cause, (spelling,), is_inert=True)
    if "(" in rest[1:] or ")" in rest[:-1]:
        return Flaw("malformed-rule", "Its parentheses do not close at its end.", (), "Correct them.", True)
    if rest.endswith("\\)"):
        cause = "A backslash escapes its closing parenthesis."
        return Flaw("malformed-rule", cause, advice="Delete the backslash, or double it.", is_inert=True)
    inner = rest.removeprefix("(").removesuffix(")")
    cause = "Claude Code drops a rule with empty or unclosed parentheses, or with space around its name."
    return Flaw("malformed-rule", cause, (f"{tool}({inner})" if inner else tool,), is_inert=True)


def _retired(tool: str) -> Flaw:
    cause = f"Claude Code no longer has the tool {tool}."
    return Flaw("retired-tool", cause, advice="Only older versions need the entry.", is_minor=True)


def _glob(entry: Entry) -> Flaw | None:
    if entry.list_name != "allow":
        return None
    cause = "A wildcard in a tool's name works in deny and ask rules only."
    return Flaw("tool-wildcard", cause, advice="Name each tool.", is_inert=True)


def _unknown(entry: Entry) -> Flaw:
    names = {name.lower(): name for name in sorted(TOOLS)} | FOREIGN
    written = entry.tool.lower()
    close = list(filter(None, [nearest(written, names, 0.8)]))
    slips = [name for name in (*close, *names) if _is_slip(written, name)]
    advice = "Name a tool, as in `Bash(command *)` or `Edit(path)`."
    if not slips and _LIKE_A_TOOL.fullmatch(entry.tool):
        cause = (
            f"`{entry.tool}` is not among the known tools of Claude Code. "
            "Unless it is a newer tool, this entry matches nothing."
        )
        return Flaw("unknown-tool", cause, advice=f"Check the name. {advice}", is_doubtful=True)
    specifier = f"({entry.specifier})" if entry.specifier else ""
    spellings = tuple(f"{names[name]}{specifier}" for name in (slips or close)[:1])
    return Flaw("unknown-tool", f"Claude Code has no tool named `{entry.tool}`.", spellings, advice)


def _is_slip(written: str, name: str) -> bool:
    """Whether they are equal but for one letter that is wrong, missing, extra or out of place."""
    return abs(len(written) - len(name)) < 2 and not _shortened(written).isdisjoint(_shortened(name))


def _shortened(word: str) -> set[str]:
    return {word[:at] + word[at + 1 :] for at in range(len(word) + 1)}


def _mcp(entry: Entry) -> Flaw | None:
    server, separator, name = entry.tool.removeprefix("mcp__").partition("__")
    if entry.specifier is not None and not _is_parameter(entry):
        cause = "An MCP rule takes no pattern in parentheses."
        is_tool = not separator and re.fullmatch(r"[\w-]+", entry.specifier)
        spelling = f"{entry.tool}__{entry.specifier}" if is_tool else entry.tool
        return Flaw("mcp-form", cause, (spelling,), is_inert=True)
    if entry.list_name == "allow" and "*" in server and ":" not in server:
        cause = "An allow rule must name its MCP server in full."
        return Flaw("mcp-form", cause, advice="Write `mcp__SERVER` for each server.", is_inert=True)
    if entry.tool.endswith(":*") or (separator and not name):
        spelling = entry.tool.removesuffix(":*").removesuffix("__")
        return Flaw("mcp-form", "No MCP tool has such a name.", (spelling,), is_inert=True)
    return None


def _web(entry: Entry) -> Flaw | None:
    specifier = entry.specifier or ""
    if re.fullmatch(r"domain:(\[.*\]|[^\s/:]+)", specifier) or specifier.startswith("prompt:"):
        return None
    address = re.sub(r"(?i)^\s*((domain|url)\s*:\s*)?(\S+://)?", "", specifier)
    host = re.split(r"[/:\s]", address)[0]
    cause = "A WebFetch rule matches only `domain:` and a bare host, without scheme, port or path."
    spellings = (f"WebFetch(domain:{host})",) if host else ()
    return Flaw("webfetch-form", cause, spellings, "Write `WebFetch(domain:HOST)`.", is_inert=True)
