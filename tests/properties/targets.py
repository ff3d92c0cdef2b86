"""Every parser of the project, with what must hold of it. The seeded tests and the fuzzer share it."""

import warnings
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

from properties.checks import inputs, markdown, outputs, patterns, permissions
from properties.checks.rule_files import rule_file

from rulerent.core.errors import RulerentError

SEEDS = Path(__file__).parent / "seeds"


@dataclass
class Target:
    name: str
    check: Callable[[bytes], None]
    sources: str
    """Globs below `src/rulerent`, of the modules whose strings the fuzzer takes for words of the format."""
    tests: str
    """Globs below `tests`, of the files whose strings or lines the fuzzer takes for more seeds."""

    @cached_property
    def seeds(self):
        return (SEEDS / f"{self.name}.in").read_bytes().split(b"\n%%\n")

    def run(self, data):
        """No error may escape but one that a user can act on."""
        with suppress(RulerentError), warnings.catch_warnings(action="error", category=SyntaxWarning):
            self.check(data)


def _rules(name, file, sources, tests):
    return Target(
        name,
        partial(rule_file, file),
        f"syntax/*.py syntax/{sources}/*.py project/pattern_lists/*.py",
        f"syntax/{tests}.py syntax/test_kin.py syntax/test_markers.py parts/test_alt* patterns/test_lists.py",
    )


_TABLE = (
    _rules("python", "guard.py", "code", "test_python"),
    _rules("javascript", "guard.js", "code", "test_javascript"),
    _rules("typescript", "guard.ts", "code", "test_javascript"),
    _rules("shell", "guard.sh", "shell", "test_shell"),
    _rules("json", "rules.json", "data", "test_data"),
    _rules("yaml", "rules.yaml", "data", "test_data"),
    _rules("toml", "rules.toml", "data", "test_data"),
    _rules("lines", "rules.txt", "data", "test_data"),
    Target("regex-tree", patterns.regex_tree, "syntax/patterns/*.py", "suggest/test_patterns.py"),
    Target("regex-outline", patterns.regex_outline, "policies/patterns/*.py", "patterns/test_prefilter.py"),
    Target("prose", markdown.prose, "syntax/prose/*.py", "syntax/prose/*.py"),
    Target("loading", markdown.loading, "agents/loading/[hm]*.py", "agents/loading/*.py"),
    Target(
        "command-line",
        permissions.command_line,
        "agents/claude/*.py agents/codex/shell.py agents/command_line.py",
        "agents/claude/test_command_lines.py agents/claude/test_claude_permissions.py",
    ),
    Target("claude-entries", permissions.claude_entries, "agents/claude/*.py", "agents/claude/*.py"),
    Target(
        "claude-settings",
        permissions.claude_settings,
        "agents/claude/s[c]*.py agents/hooks/*.py",
        "agents/claude/*.py",
    ),
    Target("codex-rules", permissions.codex_rules, "agents/codex/*.py", "agents/codex/*.py"),
    Target(
        "corpus-records", partial(inputs.corpus, ("a.jsonl", "a.yaml")), "corpus/*.py", "corpus/test_f*.py"
    ),
    Target(
        "corpus-tables",
        partial(inputs.corpus, ("a.csv", "a.tsv", "a.py")),
        "corpus/*.py",
        "corpus/test_t*.py",
    ),
    Target("probes", inputs.probes, "corpus/probes/*.py", "probes/test_files.py probes/test_predicates.py"),
    Target("config", inputs.config, "project/*config.py core/lock.py", "agents/codex/test_codex_config.py"),
    Target(
        "program-output",
        outputs.program_output,
        "agents/protocol/reply.py policies/failures.py policies/scanner/report.py",
        "agents/test_reply.py scanner/*.py",
    ),
    Target(
        "model-reply",
        outputs.model_reply,
        "experiments/probes/harvest.py",
        "probes/test_numbering.py probes/test_draft.py",
    ),
    Target("agent-log", outputs.agent_log, "agents/logs/*.py", "replay/test_logs.py replay/observed/*.jsonl"),
    Target(
        "agent-output",
        outputs.agent_output,
        "models/agent/*output.py models/agent/codex_calls.py",
        "fake_agent.py",
    ),
)
TARGETS = {target.name: target for target in _TABLE}
