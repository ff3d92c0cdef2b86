import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rulerent.agents.hooks.findings import hook_findings
from rulerent.agents.hooks.registry import registered_hooks
from rulerent.agents.launch import Launch


def settings(*commands, event="Stop", **keys):
    hooks = [{"type": "command", "command": each} if isinstance(each, str) else each for each in commands]
    return json.dumps({"hooks": {event: [{"hooks": hooks}]}, **keys})


def commands(project, agent="claude-code", *, user=True, **options):
    launch = Launch.at(project.root, project.root, user=user)
    return [hook.command for hook in registered_hooks(launch, agent, **options)]


def test_every_scope_counts_and_only_an_administrator_switches_off_managed_hooks(project, private_home):
    project.write(private_home / "managed/managed-settings.json", settings("managed"))
    project.write(private_home / ".claude/settings.json", settings("user"))
    project.write(".claude/settings.json", settings("project"))
    project.write(".claude/settings.local.json", settings("local"))
    assert commands(project) == ["managed", "local", "project", "user"]
    assert commands(project, user=False) == ["local", "project"]

    project.write(".claude/settings.json", settings("project", disableAllHooks=True))
    assert commands(project) == ["managed"]
    project.write(".claude/settings.local.json", settings(disableAllHooks=False))
    assert commands(project) == ["managed", "project", "user"]


@pytest.mark.parametrize(("event", "left"), [("Stop", ["good"]), ("PermissionRequest", [])])
def test_a_malformed_guard_takes_its_file_with_it(project, event, left):
    project.write(".claude/settings.json", settings({"type": "command"}, "good", event=event))
    assert commands(project) == left


def test_codex_reads_both_files_and_honours_the_users_review(project, private_home):
    project.write(".codex/hooks.json", settings("first", "second"))
    project.write(
        ".codex/config.toml",
        """
        [[hooks.Stop]]
        [[hooks.Stop.hooks]]
        type = "command"
        command = "third"
        [[hooks.Stop]]
        [[hooks.Stop.hooks]]
        type = "command"
        command = "fourth"
        """,
    )
    assert commands(project, "codex") == []
    hooks = registered_hooks(Launch.at(project.root, project.root), "codex", trusted=True)
    assert [hook.place.line for hook in hooks] == [1, 1, 4, 8]

    key = json.dumps(f"{project.root}/.codex/hooks.json:stop:0:1")
    project.write(private_home / ".codex/config.toml", f"[hooks.state.{key}]\nenabled = false")
    assert commands(project, "codex", trusted=True) == ["first", "third", "fourth"]
    project.write(private_home / ".codex/config.toml", "features.hooks = false")
    assert commands(project, "codex", trusted=True) == []


@pytest.mark.parametrize(
    "content", [b"\xef\xbb\xbf{}", b"\xff\xfe{\0", b"[]", b'{"Stop": []}', b"[" * 9999, b""]
)
def test_a_hooks_file_that_codex_refuses_is_a_finding(project, content):
    project.write(".codex/hooks.json", "").write_bytes(content)
    (finding,) = hook_findings(Launch.at(project.root, project.root), "codex")
    assert (finding.code, finding.file) == ("hook-malformed", ".codex/hooks.json")


values = st.recursive(
    st.sampled_from([None, True, 0, 1.5, "", "command", "Bash(", "./a b"]) | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["hooks", "type"]), inner),
    max_leaves=4,
)
optional = dict.fromkeys(("command", "if", "args", "timeout", "async"), values)
hooks = st.fixed_dictionaries({"type": st.just("command") | values}, optional=optional)
groups = st.fixed_dictionaries({"hooks": st.lists(hooks, max_size=2)}, optional={"matcher": values})
tables = st.dictionaries(
    st.sampled_from(["PreToolUse", "PostToolUse", "x"]), st.lists(groups | values, max_size=2)
)


@given(table=tables | values)
def test_any_table_gives_findings_on_lines_of_its_file(project, table):
    text = json.dumps({"hooks": table}, indent=1)
    for agent, name in (("claude-code", ".claude/settings.json"), ("codex", ".codex/hooks.json")):
        project.write(name, text)
        for finding in hook_findings(Launch.at(project.root, project.root), agent):
            assert finding.file == name
            assert 1 <= finding.line <= text.count("\n") + 1


def test_an_event_outside_the_table_is_a_finding(project):
    project.write(".claude/settings.json", settings("good", Stop=[{"hooks": []}]))
    (finding,) = hook_findings(Launch.at(project.root, project.root), "claude-code")
    assert (finding.code, finding.text, commands(project)) == ("hook-malformed", "Stop", ["good"])
