"""Command lines, and what each agent's permissions make of them."""

import json
import re
import shlex

from properties.checks.common import as_text, assert_is_line, launch, two_texts
from properties.checks.rule_files import check_rules

from rulerent.agents.claude.findings import settings_findings
from rulerent.agents.claude.permissions import Permissions
from rulerent.agents.claude.scopes import parse_settings
from rulerent.agents.claude.script import is_modelled
from rulerent.agents.codex.findings import rules_findings
from rulerent.agents.codex.rules import Rules
from rulerent.agents.codex.rules_file import parse_rules
from rulerent.agents.command_line import for_copy, read_command
from rulerent.agents.hooks.findings import hook_findings
from rulerent.agents.json_position import line_of
from rulerent.project.permission_files import ClaudeSettings, CodexRules
from rulerent.syntax.commands import parse_line
from rulerent.syntax.naming import Namer

_DECISIONS = ("allow", "ask", "deny", "unknown")
_ENTRIES = {
    "allow": ["Bash(foo *)", "Edit(src/**)"],
    "ask": ["Bash(baz:*)"],
    "deny": ["Bash(bar *)", "Read(.env)"],
}
_CALLS = (("Read", "file_path"), ("Edit", "file_path"), ("Bash", "command"), ("WebFetch", "url"))


def command_line(data):
    text = as_text(data)
    line = parse_line(text if is_modelled(text) else "")
    assert all(command.text in text for command in line.commands)
    if not line.features and re.fullmatch(r"""[\w ='"./-]+""", text, re.ASCII) and line.commands:
        [command] = line.commands
        assert [word.value for word in (*command.assignments, *command.words)] == shlex.split(text)
    codex = Rules(launch(), [parse_rules('prefix_rule(pattern=["foo"])', "default.rules")])
    assert codex.decide("Bash", {"command": text}).decision in _DECISIONS
    claude = Permissions(launch(), [_settings(json.dumps({"permissions": _ENTRIES}))], trusted=True)
    assert claude.decide("Bash", {"command": text}).decision in _DECISIONS
    root = launch().root
    read_command(for_copy(text, root, "claude-code", None), root, "claude-code")


def claude_entries(data):
    """Entries with tabs between them, and below them what is asked for."""
    first, subject = two_texts(data)
    entries = first.split("\t")[:8]
    lists = {"allow": entries[::2], ("deny", "ask")[len(data) % 2]: entries[1::2] or entries}
    file = _settings(json.dumps({"permissions": lists}))
    settings_findings(launch(), [file])
    permissions = Permissions(launch(), [file], trusted=True)
    for tool, key in _CALLS:
        ruling = permissions.decide(tool, {key: subject})
        assert ruling.decision in _DECISIONS
        permissions.condition_holds(entries[0], tool, {key: subject})


def claude_settings(data):
    file = _settings(data)
    for finding in (
        *settings_findings(launch(), [file]),
        *hook_findings(launch(), "claude-code", settings=[file]),
    ):
        assert_is_line(finding.line, file.text)
    Permissions(launch(), [file], trusted=True).decide("Bash", {"command": "foo"})
    rules = ClaudeSettings("settings.json", data, Namer(), launch())
    check_rules(rules, data)
    for rule, entry in rules.entries.items():
        assert json.loads(rule.text) == entry.text
        assert line_of(file.text, ("permissions", entry.list_name, entry.index)) == rule.line


def codex_rules(data):
    file = parse_rules(data, "default.rules")
    if fault := file.error or file.doubt:
        assert_is_line(fault.line, as_text(data) + "\n")
    rules_findings(launch(), [file])
    assert Rules(launch(), [file]).decide("Bash", {"command": "foo x && bar"}).decision in _DECISIONS
    rules = CodexRules("default.rules", data, Namer(), launch())
    check_rules(rules, data)
    for rule in rules.rules[:3]:
        left = parse_rules(rules.without([rule]), "default.rules")
        assert not left.error, "Codex would not start without a rule"
        kept = [entry for entry in file.entries if entry.span != rule.span]
        assert [entry.pattern for entry in left.entries] == [entry.pattern for entry in kept]


def _settings(content):
    return parse_settings(content, launch().root / "settings.json", "project", launch())
