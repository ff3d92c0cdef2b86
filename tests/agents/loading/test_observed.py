"""`load_pile` against recordings of what Claude Code and Codex sent, told apart by `MK_` markers."""

import json
import re
from pathlib import Path

import pytest
from agents.loading.trees import Link, Tree

from rulerent.core.pile import Fate, Kind, Loads, Scope

SCENARIOS = [json.loads(line) for line in Path(__file__).with_name("observed_load_order.jsonl").open()]

# A launch has no flags. Each flag drops whole scopes or kinds, so these scenarios check those labels.
LEFT_BY_FLAGS = {
    "bare": lambda file: False,
    "safe-mode": lambda file: False,
    "sources-project": lambda file: file.scope in (Scope.PROJECT, Scope.ANCESTOR) or file.kind is Kind.MEMORY,
    "sources-none": lambda file: file.kind is Kind.MEMORY,
    "env-disable": lambda file: file.kind.listed,
    "no-tools-own-system-prompt": lambda file: not file.kind.listed,
}
# These come from the command line, from hooks, or from the warning that quotes the first line that was cut.
NOT_FROM_FILES = {"MK_sys", "MK_append", "MK_session_start", "MK_prompt_submit", "MK_line201"}
NOT_FROM_FILES |= {"MK_pre_ctx", "MK_post_exit2"}


def content(value):
    if isinstance(value, dict) and "symlink" in value:
        return Link(value["symlink"])
    if isinstance(value, dict) and "repeat" in value:
        return "".join(text * count for text, count in value["repeat"])
    return value


def pile_of(scenario, tmp_path):
    files = scenario["files"] | scenario.get("managed_files", {})
    if "config" in scenario:
        files["{home}/.codex/config.toml"] = scenario["config"]
    tree = Tree(tmp_path, git=scenario["git"]).write({name: content(value) for name, value in files.items()})
    return tree.pile(scenario["agent"], scenario["cwd"])


def markers(text):
    return re.findall(r"MK_\w+", text)


def recorded(entries):
    return [entry["marker"] for entry in entries if entry["marker"] not in NOT_FROM_FILES]


def by_name(scenario):
    return f"{scenario['agent']}-{scenario['name']}"


@pytest.mark.parametrize("scenario", SCENARIOS, ids=by_name)
def test_the_start_is_what_was_sent_in_the_same_order(scenario, tmp_path):
    is_left = LEFT_BY_FLAGS.get(scenario["name"], lambda file: True)
    files = [file for file in pile_of(scenario, tmp_path).always if is_left(file)]
    if scenario["name"] == "older-model":
        files.sort(key=lambda file: not file.kind.listed)
    ours, theirs = markers("\n".join(file.text for file in files)), recorded(scenario["at_start"])
    assert sorted(ours) == sorted(theirs)
    # Within a rules folder the order is the file system's, which differs from the one that was recorded.
    folders = {
        marker: str(file.path).partition("/rules/")[0]
        for file in files
        if file.kind is Kind.RULE
        for marker in markers(file.text)
    }
    assert [folders.get(marker, marker) for marker in ours] == [folders.get(m, m) for m in theirs]


@pytest.mark.parametrize("scenario", [each for each in SCENARIOS if each["calls"]], ids=by_name)
def test_what_came_after_a_call_is_conditional(scenario, tmp_path):
    files = pile_of(scenario, tmp_path).files
    later = [file.text for file in files if file.loads is Loads.CONDITIONAL]
    called = [given["skill"] for tool, given in scenario["calls"] if tool == "Skill"]
    for file in files:
        if file.path.parent.name in called:
            later += [
                file.source[part.start : part.end] for part in file.omitted if part.fate is Fate.ON_CALL
            ]
    theirs = [marker for entries in scenario["after_each_call"] for marker in recorded(entries)]
    assert sorted(markers("\n".join(later))) == sorted(theirs)


def test_a_hook_that_adds_prose_is_admitted_to(tmp_path):
    scenario = next(each for each in SCENARIOS if each["name"] == "hook-context")
    assert "SessionStart" in pile_of(scenario, tmp_path).notes[0]
