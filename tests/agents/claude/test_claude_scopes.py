import json
import os
from dataclasses import replace

import pytest

from rulerent.agents.claude.scopes import parse_settings, read_settings
from rulerent.experiments.explanation import explain
from rulerent.experiments.scanning import scan


def test_files_come_in_order_of_precedence(launch, settings):
    files = settings(user={}, local={}, managed={})

    assert [file.scope for file in files] == ["managed", "local", "project", "user"]
    assert [file.scope for file in read_settings(replace(launch, user=False))] == ["local", "project"]


def test_a_start_in_a_subfolder_keeps_only_the_local_file(launch, settings):
    settings(local={})

    assert [file.scope for file in read_settings(replace(launch, cwd=launch.root / "sub"))] == ["local"]


@pytest.mark.parametrize(
    ("content", "line", "reason"),
    [
        (b'{\n"a": [1,\n]}', 2, "trailing comma"),
        (b"{\n// note\n}", 2, "comment"),
        (b'{\n\n"model": 5}', 3, "`model` is not a string"),
        (b'{"permissions":\n{"deny": "Bash"}}', 2, "`permissions.deny` is not a list"),
        (b'{"hooks": {"PreToolUse": [\n{"command": "x"}]}}', 2, "`hooks` list"),
        (b'{"a": NaN}', 1, "NaN"),
        (b"[]", 1, "object"),
        ("{}".encode("utf-16-be"), 1, "UTF-8"),
        (b"[" * 100_000, 1, "not valid JSON"),
        (bytes(range(256)), 1, "UTF-8"),
    ],
    ids=range(10),
)
def test_a_discarded_file_says_where_and_why(launch, content, line, reason):
    file = parse_settings(content, launch.root / "s.json", "project", launch)

    assert (file.document, file.fault.line) == ({}, line)
    assert reason in file.fault.reason


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_encodings_and_slips_that_the_agent_accepts_are_no_fault(launch, encoding):
    text = '{"model": 5, "model": "x",\r\n"env": {"A": 1}, "note": 5, "permissions": {"allow": [5]}}'

    file = parse_settings(text.encode(encoding), launch.root / "s.json", "project", launch)

    assert (file.fault, file.document["model"]) == (None, "x")


def test_a_pipe_or_a_link_loop_is_not_opened(launch):
    (folder := launch.root / ".claude").mkdir()
    os.mkfifo(folder / "settings.json")
    (folder / "settings.local.json").symlink_to("settings.local.json")

    assert read_settings(launch) == []


@pytest.mark.parametrize(
    "keys",
    [
        {"hooks": {"PreToolUse": [{"hooks": [{"command": "x"}]}]}},
        {"hooks": {"PermissionRequest": [{"hooks": [{"type": "command"}]}]}},
        {"PreToolUse": [{"hooks": [{"type": "command", "command": "x"}]}]},
    ],
    ids=json.dumps,
)
def test_a_malformed_guard_voids_its_file_for_every_command_and_is_reported_once(launch, settings, keys):
    (file,) = settings(project={"permissions": {"deny": ["Bash(ls *)"]}, **keys})

    found = scan(launch.root)

    assert "a hook in it is malformed" in file.fault.reason
    assert [finding.code for finding in found.findings] == ["voided-settings"]
    assert "1 deny rule" in found.findings[0].consequence
    assert not found.agents[0].controls.entries
    assert explain(launch.root, "ls").ruling.decision == "allow"
