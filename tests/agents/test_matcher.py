from itertools import combinations

import pytest

from rulerent.agents.protocol import AGENTS, admits, any_of, check_matcher, is_called
from rulerent.core.errors import InputError


@pytest.mark.parametrize(
    ("matcher", "tool", "by_claude_code", "by_codex"),
    [
        ("Edit", "NotebookEdit", False, False),
        ("Edit, Bash", "Bash", True, False),
        ("Write", "apply_patch", False, True),
        ("(?i)bash", "Bash", False, True),
        ("^(?!Read)", "Bash", True, False),
        ("[[:alpha:]]ash", "Bash", False, True),
        (r"\ABash", "Bash", False, True),
        (r"^\w+$", "Bash", True, True),
    ],
)
def test_each_agent_reads_a_matcher_in_its_own_dialect(matcher, tool, by_claude_code, by_codex):
    assert admits(matcher, tool, agent="claude-code") is by_claude_code
    assert admits(matcher, tool, agent="codex") is by_codex


def test_a_prompt_hook_is_called_whatever_its_matcher_but_not_for_another_event():
    prompt = {"hook_event_name": "UserPromptSubmit", "prompt": "x"}
    assert is_called(prompt, agent="claude-code", event="UserPromptSubmit", matcher="Bash")
    assert is_called(prompt, agent="claude-code", event=None, matcher=None)
    assert not is_called(prompt, agent="claude-code", event="PreToolUse", matcher=None)


@pytest.mark.parametrize(
    ("matcher", "agent"), [("[", "codex"), ("*Bash", "codex"), ("(?i)bash", "claude-code")]
)
def test_a_matcher_that_cannot_compile_is_refused(matcher, agent):
    with pytest.raises(InputError, match="never called"):
        check_matcher(matcher, agent)


@pytest.mark.parametrize("matcher", [None, "", "*", "Edit, Write", "mcp__.*", "(?i)bash"])
def test_a_matcher_that_an_agent_can_use_is_accepted(matcher):
    check_matcher(matcher, "codex")


@pytest.mark.parametrize("agent", AGENTS)
def test_joined_matchers_admit_just_what_their_parts_do(agent):
    tools = ["Bash", "Edit", "NotebookEdit", "Write", "Read", "apply_patch", "mcp__a__b"]
    for parts in combinations([None, "*", "Bash", "Edit", "Read, Write", "mcp__.*", "^Wri"], 2):
        joined = any_of(parts, agent=agent)
        for tool in tools:
            assert admits(joined, tool, agent=agent) == any(admits(part, tool, agent=agent) for part in parts)
