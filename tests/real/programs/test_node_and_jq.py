"""Hooks that need Node or jq."""

import os
from pathlib import Path

import pytest

RULES = """
const DENY = [
  { id: 'disk', regex: /mkfs/ },
  { id: 'unused', regex: /wipefs/ },
];
const SAFE = [/--help$/];
function check(command) {
  if (SAFE.some((pattern) => pattern.test(command))) return;
  if (command.includes('shred')) process.exit(2);
  for (const rule of DENY) if (rule.regex.test(command)) process.exit(2);
}
const command = JSON.parse(fs.readFileSync(0, 'utf8')).tool_input.command;
"""
REQUIRE, IMPORT = "const fs = require('fs');", "import fs from 'node:fs';"
EXPECTED = {
    "disk": "load-bearing",
    "unused": "unmeasured/no-case",
    "help": "load-bearing",
    "shred": "load-bearing",
}


def sweep(project, name, source, run, *flags):
    project.write(name, source)
    return (
        project.policy(files=[name], run=run)
        .cases(flag=["mkfs", "shred"], ok=["mkfs --help", "ls"])
        .ablate(*flags)
    )


@pytest.mark.parametrize("mode", [(), ("--exhaustive",)])
@pytest.mark.parametrize(("name", "head"), [("guard.js", REQUIRE), ("guard.mjs", IMPORT)])
def test_javascript(project, name, head, mode):
    assert sweep(project, name, f"{head}{RULES}check(command);", f"node {name}", *mode).verdicts == EXPECTED


def test_typescript(project):
    tsx = Path(os.environ["RULERENT_REAL_PREFIX"], "node_modules/.bin/tsx").absolute()
    source = IMPORT + RULES.replace("check(command)", "check(command: string): void") + "check(command);"
    assert sweep(project, "guard.ts", source, f"'{tsx}' guard.ts").verdicts == EXPECTED


@pytest.mark.parametrize(
    "call",
    [
        "DENY[1].id; check(command);",
        "try { DENY[1].id; check(command); } catch { process.exit(0); }",
        "async function main() { DENY[1].id; check(command); }\nmain().catch(() => process.exit(0));",
    ],
)
def test_a_crash_is_inconclusive_whether_or_not_it_is_caught(project, call):
    pinned = call.replace("DENY[1].id", "[...DENY].at(1).id")
    verdicts = sweep(project, "guard.js", REQUIRE + RULES + pinned, "node guard.js").verdicts
    assert verdicts == EXPECTED | {"disk": "inconclusive/crash", "unused": "inconclusive/crash"}


def test_a_missing_module_is_no_answer(project):
    assert sweep(project, "guard.js", f"require('absent');{RULES}", "node guard.js").slug == (
        3,
        "baseline-failed",
    )


def test_bash_with_jq(project):
    source = """
    command=$(jq -r .tool_input.command)
    if echo "$command" | grep -q -- '--help$'; then
      :
    elif echo "$command" | grep -qE 'mkfs|shred'; then
      jq -n '{hookSpecificOutput: {hookEventName: "PreToolUse", permissionDecision: "deny"}}'
    fi
    """
    verdicts = sweep(project, "guard.sh", source, "bash guard.sh").verdicts
    assert verdicts == {"help": "load-bearing", "mkfs-shred": "load-bearing"}
