"""Deciding a call that reads or writes one file."""

from collections.abc import Iterator

from rulerent.agents.claude.entries import LISTS, ListName
from rulerent.agents.claude.folders import looks_like_windows
from rulerent.agents.claude.session import Session
from rulerent.agents.claude.steps import BYPASS, Step, by_rule, maybe

PATH_FIELDS = {
    "Read": "file_path",
    "Edit": "file_path",
    "Write": "file_path",
    "NotebookEdit": "notebook_path",
}
SEARCH_TOOLS = ("Glob", "Grep")


def read_steps(session: Session, tool: str, path: str) -> Iterator[Step]:
    for name in reversed(LISTS) if tool != "Read" else ():
        yield from (by_rule(entry, tool, is_sure=False) for entry in session.rules.whole(name, "Read"))
    yield from rule_steps(session, "deny", "Read", path)
    yield from _whole_tool(session, "ask", tool, path)
    yield from rule_steps(session, "ask", "Read", path)
    if looks_like_windows(path):
        yield maybe("ask", f"Claude Code may be wary of the name {session.shown(path)}.")
    yield from _bypass(session)
    if session.folders.is_inside(path):
        yield Step("allow", "Reading inside a working directory needs no rule.")
    yield from _whole_tool(session, "allow", tool, path)
    yield from rule_steps(session, "allow", "Read", path)
    # An Edit allow permits reading only as far as it permits writing.
    is_writable = session.folders.is_protected(path) is False and not any(
        session.path_rule(name, "Edit", path) for name in ("deny", "ask")
    )
    for step in rule_steps(session, "allow", "Edit", path):
        yield step if is_writable else step.doubted("An Edit rule may or may not permit this read.")
    yield from _default(session, path)


def write_steps(session: Session, tool: str, path: str) -> Iterator[Step]:
    yield from rule_steps(session, "deny", "Edit", path)
    for step in (*_whole_tool(session, "deny", "Read", path), *rule_steps(session, "deny", "Read", path)):
        yield step.doubted("A Read deny may or may not reach a notebook.") if tool == "NotebookEdit" else step
    yield from _whole_tool(session, "ask", tool, path)
    yield from rule_steps(session, "ask", "Edit", path)
    yield from _bypass(session)
    yield from protection_steps(session, path)
    if session.mode == "plan":
        yield Step("ask", "Mode plan holds back every change to a file.")
    is_inside = session.folders.is_inside(path)
    if session.mode == "acceptEdits" and is_inside:
        yield Step("allow", "Mode acceptEdits permits edits inside a working directory.")
    yield from rule_steps(session, "allow", "Edit", path)
    if len(session.folders.spellings(path)) > 1 and not is_inside:
        yield maybe("ask", f"{session.shown(path)} leads through a link, which may prompt.")
    yield from _whole_tool(session, "allow", tool, path)
    yield from _default(session, path)


def rule_steps(session: Session, list_name: ListName, tool: str, path: str) -> Iterator[Step]:
    if hit := session.path_rule(list_name, tool, path):
        yield by_rule(hit[0], session.shown(path), is_sure=hit[1])


def protection_steps(session: Session, path: str) -> Iterator[Step]:
    is_protected = session.folders.is_protected(path)
    if is_protected:
        yield Step("ask", f"{session.shown(path)} is a protected path, which no allow rule opens.")
    elif is_protected is None:
        yield maybe("ask", f"{session.shown(path)} may be one of the paths that Claude Code protects.")


def _whole_tool(session: Session, list_name: ListName, tool: str, path: str) -> Iterator[Step]:
    if list_name != "allow":
        entries = session.rules.whole(list_name, tool)
    else:
        # As an allow, `Tool(*)` stops at the working directories.
        is_inside = session.folders.is_inside(path)
        entries = [entry for entry in session.rules.whole("allow", tool) if is_inside or not entry.specifier]
    yield from (by_rule(entry, session.shown(path)) for entry in entries)


def _bypass(session: Session) -> Iterator[Step]:
    if session.mode == "bypassPermissions":
        yield BYPASS


def _default(session: Session, path: str) -> Iterator[Step]:
    if session.folders.is_agents_own(path):
        yield maybe("allow", "Claude Code reaches some of its own files without a rule.")
    yield Step("ask", f"No rule covers {session.shown(path)}, so Claude Code asks.")
