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

FAMILIES = [
    (
        [f"Bash({command}{end})" for command, end in product(COMMANDS, ["", " *", ":*", "*"])]
        + ["Bash", "Bash(*)", "Bash(* a)", "Bash(foo * b)", "Bash(*foo*)", "Bash(sudo *)", "Edit(src/**)"],
        [("Bash", {"command": frame % command}) for frame, command in product(FRAMES, COMMANDS)],
    ),
    (
        [f"{tool}({glob})" for tool, glob in product(["Read", "Edit"], GLOBS)]
        + ["Read", "Edit", "Write", "Write(*)", "Write(src/**)"],
        [(tool, {"file_path": path}) for tool, path in product(["Read", "Edit", "Write"], FILES)]
        + [("Bash", {"command": f"{start} {path}"}) for start, path in product(["cat", "echo >"], FILES)],
    ),
    (
        [f"WebFetch(domain:{domain})" for domain in DOMAINS]
        + ["WebFetch", "W*", "*", "mcp__*", "mcp__s", "mcp__s__*", "mcp__s__g*", "mcp__s__get", "mcp__s2"],
        [
            ("WebFetch", {"url": f"https://{host}/"})
            for host in ("ex.test", "a.ex.test", "b.a.ex.test", "ex.x")
        ]
        + [(tool, {}) for tool in ("mcp__s__get", "mcp__s__put", "mcp__s2__get", "WebSearch")],
    ),
]


@st.composite
def configurations(draw):
    rules, calls = draw(st.sampled_from(FAMILIES))
    scopes = st.sampled_from(["project", "project", "project", "local", "user"])
    entry = st.tuples(scopes, st.sampled_from(["allow", "ask", "deny"]), st.sampled_from(rules))
    lists = {scope: {} for scope in PATHS}
    for scope, name, text in draw(st.lists(entry, min_size=4, max_size=12)):
        lists[scope].setdefault(name, []).append(text)
    texts = {scope: json.dumps({"permissions": lists[scope]}, indent=1) for scope in PATHS}
    return [parse_settings(texts[scope], ROOT / PATHS[scope], scope, LAUNCH) for scope in PATHS], calls


@settings(max_examples=int(os.environ.get("RULERENT_EXAMPLES", "150")))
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
