import json
import subprocess

import pytest

from rulerent.agents.settings import find_hooks, read_hooks
from rulerent.core.errors import InputError


def settings(*hooks, event="PreToolUse"):
    entries = [{"type": "command", **hook} for hook in hooks]
    return json.dumps({"hooks": {event: [{"matcher": "Bash", "hooks": entries}]}}, indent=2)


def read(tmp_path, content, agent="claude-code"):
    path = tmp_path / "s.json"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_hooks(path, agent, "shown.json")


def test_only_command_hooks_are_listed(tmp_path):
    text = settings({"type": "prompt", "prompt": "?"}, {"command": "a", "if": "Bash(x *)", "async": True})
    (hook,) = read(tmp_path, text)
    assert (hook.event, hook.matcher, hook.command, hook.file) == ("PreToolUse", "Bash", "a", "shown.json")
    assert (hook.is_async, hook.condition) == (True, "Bash(x *)")


def test_codex_has_neither_conditions_nor_args(tmp_path):
    (hook,) = read(tmp_path, settings({"command": "a", "if": "Bash(x *)", "args": ["b"]}), "codex")
    assert (hook.command, hook.condition) == ("a", None)


def test_args_stay_whole_words_and_only_the_placeholder_expands(tmp_path):
    args = ["<%s>", "${CLAUDE_PROJECT_DIR}/a b", "$CLAUDE_PROJECT_DIR", "it's *", ""]
    (hook,) = read(tmp_path, settings({"command": "printf", "args": args}))
    printed = subprocess.check_output(["/bin/sh", "-c", hook.command], env={"CLAUDE_PROJECT_DIR": "/my p"})
    assert printed == b"</my p/a b><$CLAUDE_PROJECT_DIR><it's *><>"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_byte_order_mark_is_read_for_claude_code_and_refused_for_codex(tmp_path, encoding):
    data = settings({"command": "a"}).replace("\n", "\r\n").encode(encoding)
    assert [hook.command for hook in read(tmp_path, data)] == ["a"]
    with pytest.raises(InputError, match="byte-order mark, so Codex runs none"):
        read(tmp_path, data, "codex")


@pytest.mark.parametrize("text", ["", "{}", '{"hooks": {"_comment": "none yet"}}'])
def test_settings_without_hooks_have_none(tmp_path, text):
    assert read(tmp_path, text) == []


@pytest.mark.parametrize(
    ("content", "line", "fault"),
    [
        ('{\n"hooks": {}\n"a": 1}', 3, "not valid JSON"),
        ("[]", 1, "not a JSON object"),
        ('{\n"model": 1}', 2, "`model`"),
        ('{"a": {"hooks": 1},\n"hooks": [{}]}', 2, "`hooks` is not an object"),
        ('{"hooks": {\n"PreToolUse": {}}}', 2, "PreToolUse is not a list"),
        ('{"hooks": {"PreToolUse": [{"hooks": []},\n{"command": "a"}]}}', 2, "has no `hooks` list"),
        (settings({"command": "a"}, {"command": ["b"]}), 11, "`command` is not a string"),
        (settings({"command": "a", "args": ["b", 1]}), 7, "`args` is not a list of strings"),
        (settings({"command": "a", "timeout": "10"}), 7, "`timeout` is not a positive number"),
    ],
)
def test_malformed_settings_are_refused_with_file_and_line(tmp_path, content, line, fault):
    with pytest.raises(InputError) as caught:
        read(tmp_path, content)
    assert (caught.value.file, caught.value.line) == ("shown.json", line)
    assert fault in str(caught.value)


def test_a_malformed_hook_that_the_agent_skips_hides_no_other(tmp_path):
    assert len(read(tmp_path, settings({"command": 1}, {"command": "a"}, event="PostToolUse"))) == 1
    with pytest.raises(InputError, match="Claude Code skips it"):
        read(tmp_path, settings({"command": 1}, event="PostToolUse"))


def test_a_missing_file_is_an_input_error(tmp_path):
    with pytest.raises(InputError, match="cannot be read"):
        read_hooks(tmp_path / "absent.json", "codex", "absent.json")


def test_hooks_are_found_in_the_project_and_its_plugins_only(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    root = tmp_path / "project"
    wanted = {
        ".claude/settings.json": "claude-code",
        ".claude/settings.local.json": "claude-code",
        ".codex/hooks.json": "codex",
        "hooks/hooks.json": "claude-code",
        "plugins/a/hooks/hooks.json": "claude-code",
    }
    unwanted = ["../.claude/settings.json", "src/hooks/hooks.json", "node_modules/b/hooks/hooks.json"]
    for name in [*wanted, *unwanted]:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(settings({"command": "a"}))
    for plugin in ("plugins/a", "node_modules/b"):
        (root / plugin / ".claude-plugin").mkdir()

    assert {hook.file: hook.agent for hook in find_hooks(root)} == wanted
