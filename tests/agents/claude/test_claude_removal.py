"""An entry is called redundant only if taking it out changes no decision."""

import json
import os
from itertools import product
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from rulerent.agents.claude.findings import settings_findings
from rulerent.agents.claude.permissions import Permissions
from rulerent.agents.claude.scopes import parse_settings
from rulerent.agents.launch import Launch

ROOT = Path("/nowhere")
LAUNCH = Launch(ROOT / "p", ROOT / "p", ROOT / "h", True, ROOT / "h/.claude", ROOT / "h/.codex", ROOT / "m")
PATHS = {
    "local": "p/.claude/settings.local.json",
    "project": "p/.claude/settings.json",
    "user": "h/.claude/s",
}

COMMANDS = [
    "foo",
    "foo a",
    "foo a b",
    "foo b",
    "foobar",
    'foo "a"',
    "sudo foo a",
    "foo a && bar",
    "foo a | bar",
]
COMMANDS += ["bar", "watch foo", "foo $X", "/bin/foo a"]
FRAMES = ["%s", "%s &", "xargs %s", "timeout 5 %s", "X=1 %s", "(%s)", "bar; %s", "%s > src/a.py"]
FILES = ["a.py", "src", "src/a.py", "src/x/b.txt", "x/src/a.py", "../h/a.py", "../h/.claude/src/a.py"]
GLOBS = ["*.py", "a.py", "src", "src/", "src/*", "src/**", "/src/**", "**/src/**", "src/*.py", "**", "!a.py"]
GLOBS += ["~/**", "~/*.py", "//**/a.py", "*", "?.py", "src/x/**"]
DOMAINS = ["ex.test", "*.ex.test", "a.ex.test", "ex.*", "*", "*.test"]

BROAD = ["Bash", "Bash(foo *)", "Bash(foo*)", "Bash(* a)", "Bash(bar *)", "Bash(watch *)", "Bash(sudo *)"]
BROAD += ["Bash(* | *)"]
NAMES = ["WebFetch", "W*", "*", "mcp__*", "mcp__s", "mcp__s__*", "mcp__s__g*", "mcp__s__get", "mcp__s2"]
HOSTS = ["ex.test", "a.ex.test", "b.a.ex.test", "ex.x"]


def some(choices, most):
    return st.lists(st.sampled_from(choices), min_size=1, max_size=most)


@st.composite
def shell_pools(draw):
    """A few rules about one command, so that they often meet."""
    command = draw(st.sampled_from(COMMANDS))
    ends = draw(some(["", ":*", " *", "*"], 2))
    rules = [f"Bash({command}{end})" for end in ends] + [
        f"Bash({command.split()[0]} *)",
        *draw(some(BROAD, 1)),
    ]
    lines = [frame % each for frame, each in product(FRAMES, [command, f"{command} b", "foo a"])]
    return rules, [("Bash", {"command": line}) for line in lines]


@st.composite
def path_pools(draw):
    tools = draw(some(["Read", "Edit"], 2))
    globs = draw(some(GLOBS, 3)) + draw(st.sampled_from([[], ["*.py", "!a.py"]]))
    rules = [f"{tool}({glob})" for tool, glob in product(tools, globs)]
    calls = [(tool, {"file_path": path}) for tool, path in product(["Read", "Edit", "Write"], FILES)]
    calls += [("Bash", {"command": f"{start} {path}"}) for start, path in product(["cat", "echo >"], FILES)]
    return rules + draw(some(["Read", "Edit", "Write", "Write(*)", "Write(src/**)"], 1)), calls


@st.composite
def name_pools(draw):
    calls = [("WebFetch", {"url": f"https://{host}/"}) for host in HOSTS]
    calls += [(tool, {}) for tool in ("mcp__s__get", "mcp__s__put", "mcp__s2__get", "WebSearch")]
    return draw(some(NAMES, 3)) + [f"WebFetch(domain:{domain})" for domain in draw(some(DOMAINS, 3))], calls


@st.composite
def configurations(draw):
    rules, calls = draw(st.one_of(shell_pools(), path_pools(), name_pools()))
    scopes = st.sampled_from([*["project"] * 6, "local", "user"])
    entry = st.tuples(scopes, st.sampled_from(["allow", "ask", "deny"]), st.sampled_from(rules))
    lists = {scope: {} for scope in PATHS}
    for scope, name, text in draw(st.lists(entry, min_size=3, max_size=10)):
        lists[scope].setdefault(name, []).append(text)
    texts = {scope: json.dumps({"permissions": lists[scope]}, indent=1) for scope in PATHS}
    return [parse_settings(texts[scope], ROOT / PATHS[scope], scope, LAUNCH) for scope in PATHS], calls


@settings(max_examples=int(os.environ.get("RULERENT_EXAMPLES", "600")))
@given(
    configurations(), st.sampled_from(["default", "acceptEdits"]), st.booleans(), st.sampled_from(list(PATHS))
)
def test_removing_what_is_called_redundant_changes_no_decision(configuration, mode, trusted, sole_scope):
    files, calls = configuration
    findings = settings_findings(LAUNCH, files)
    removable = {(each.file, each.line) for each in findings if each.removable}
    redundant = ("duplicate-entry", "covered-entry", "overridden-entry")
    singles = [{(each.file, each.line)} for each in findings if each.code in redundant]
    # What is removable must also be so for someone who has only that one file.
    alone = [file for file in files if file.scope == sole_scope]

    for present, gone in [(files, removable), (alone, removable), *((files, single) for single in singles)]:
        before = Permissions(LAUNCH, present, mode=mode, trusted=trusted)
        after = before.without(each for each in before.entries if (each.place.file, each.place.line) in gone)
        for call in calls if after.entries != before.entries else ():
            decisions = {before.decide(*call).decision, after.decide(*call).decision}
            assert len(decisions - {"unknown"}) <= 1, (call, gone)
