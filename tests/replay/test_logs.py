import json
import os
import tracemalloc
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from replay.logs import claude, codex, executed, function, observed, script, script_end, session, write

from rulerent.agents.logs.files import Logs
from rulerent.agents.logs.script import written_calls
from rulerent.core.errors import InputError
from rulerent.core.traffic import Ending, iso_time

FORBIDDEN = (
    'exec_command failed: CreateProcess {{ message: "Rejected(\\"`/bin/bash -lc \'{}\'` rejected: no\\")" }}'
)


def read(*paths):
    logs = Logs([Path(path) for path in paths])
    calls = []
    for entry in logs.read():
        if isinstance(entry, Ending):
            calls = [replace(call, fate=entry.fate) if call.id == entry.id else call for call in calls]
        else:
            calls.append(entry)
    return calls, logs.reading


def fates(calls):
    return [(call.input.get("command", call.tool), call.fate) for call in calls]


def in_code_mode(tmp_path, *lines):
    calls, reading = read(write(tmp_path / "log.jsonl", session("/p"), *lines))
    return fates(calls), reading.unproven


def test_an_observed_claude_code_log(tmp_path):
    calls, reading = read(observed("claude-code", tmp_path, Path("/p")))
    assert [call.fate for call in calls] == [
        *("ran", "ran", "denied", "declined", "declined", "blocked", "blocked", "denied", "ran")
    ]
    first = calls[0]
    assert (first.agent, first.tool, first.input) == ("claude-code", "Bash", {"command": "foo a"})
    assert (first.cwd, first.branch, iso_time(first.time)) == ("/p", "main", "2026-12-25T09:03:43Z")
    assert reading.bad_lines == 0


@pytest.mark.parametrize(("name", "more"), [("codex", [("make", "ran")]), ("codex-code-mode", [])])
def test_both_observed_forms_of_codex_give_each_command_once(tmp_path, name, more):
    calls, reading = read(observed(name, tmp_path, Path("/p")))
    assert fates(calls) == [("foo a", "ran"), ("bar a", "denied"), ("baz a", "declined"), *more]
    assert {(call.agent, call.tool, call.cwd) for call in calls} == {("codex", "Bash", "/p")}
    assert (reading.bad_lines, reading.unproven) == (0, 0)


def test_older_shell_calls_and_patches(tmp_path):
    calls, _ = read(
        write(
            tmp_path / "log",
            session("/p"),
            function("shell", command=["bash", "-lc", "ls | wc"], workdir="sub"),
            function("shell", command=["grep", "a b", "x"]),
            function(
                "shell_command", command="pwd", sandbox_permissions="require_escalated", justification="."
            ),
            codex("response_item", type="local_shell_call", call_id="l", action={"command": ["ls"]}),
            function("shell", command=["apply_patch", "ONE"]),
            function("apply_patch", input="TWO"),
            codex("response_item", type="custom_tool_call", name="apply_patch", call_id="p", input="THREE"),
            function("write_stdin", chars="y"),
        )
    )
    assert [(call.tool, call.input["command"]) for call in calls] == [
        *(("Bash", command) for command in ("ls | wc", "grep 'a b' x", "pwd", "ls")),
        *(("apply_patch", patch) for patch in ("ONE", "TWO", "THREE")),
    ]
    assert calls[0].cwd == "/p/sub"
    assert calls[2].input == {"command": "pwd", "sandbox_permissions": "require_escalated"}


def test_a_command_after_the_forbidden_one_was_never_made(tmp_path):
    source = "".join(f'await tools.exec_command({{cmd: "{cmd}"}});' for cmd in ("no", "no x", "never"))
    lines = script("s", source), executed("no"), script_end("s", FORBIDDEN.format("no x"))
    assert in_code_mode(tmp_path, *lines) == ([("no", "ran"), ("no x", "denied")], 1)


def test_a_slow_command_whose_event_follows_the_next_script_counts_once(tmp_path):
    slow, quick = (f'await tools.exec_command({{cmd: "{cmd}"}})' for cmd in ("slow", "quick"))
    lines = script("1", slow), script_end("1"), script("2", quick), executed("slow"), executed("quick")
    assert in_code_mode(tmp_path, *lines, script_end("2")) == ([("slow", "ran"), ("quick", "ran")], 0)


def test_a_loop_counts_as_often_as_it_ran_and_an_untaken_branch_not_at_all(tmp_path):
    source = 'for (const x of xs) await tools.exec_command({cmd: "a"}); if (x) tools.exec_command({cmd: "b"})'
    lines = script("s", source), executed("a"), executed("a"), script_end("s")
    assert in_code_mode(tmp_path, *lines) == ([("a", "ran"), ("a", "ran")], 1)


def test_a_fork_without_events_gives_its_calls_the_same_ids(tmp_path):
    start, end = script("s", 'await tools.exec_command({cmd: "a"})'), script_end("s")
    write(tmp_path / "first.jsonl", start, executed("a"), end)
    write(tmp_path / "fork.jsonl", start, end)
    first, fork = read(tmp_path)[0]
    assert (first.id, first.input) == (fork.id, fork.input)


@pytest.mark.parametrize(
    ("source", "commands"),
    [
        (r"""tools.exec_command({"cmd": 'a \'b\'\n\u{1F600}\ud83d\ude00\x41'})""", ["a 'b'\n😀😀A"]),
        (r"tools.exec_command({cmd: `a \${b}`}); tools.exec_command({cmd: `a ${b}`})", ["a ${b}", None]),
        (r"const cmd = String.raw`a\n`; tools.exec_command({cmd})", [r"a\n"]),
        ('const p = "P"; await tools.apply_patch(p)', ["P"]),
        ('let p = "P"; p += "Q"; tools.apply_patch(p)', [None]),
        ('const cmd = "a"; xs.map(cmd => tools.exec_command({cmd}))', [None]),
        ('tools.exec_command({cmd: "a", ...rest})', [None]),
        ("""// tools.exec_command({cmd: "a"})\ntext('tools.exec_command({cmd: "b"})')""", []),
    ],
)
def test_only_a_literal_is_read_from_a_script(source, commands):
    assert [call.arguments.get("cmd") for call in written_calls(source)] == commands


@pytest.mark.parametrize(
    "bad",
    [
        b"not json\n",
        b'{"type": "user", "note": "\xff"}\n',
        b"[1, 2]\n",
        b"{}\n",
        b"[" * 100_000 + b"\n",
        {"type": "assistant", "message": "text"},
        claude("/p", ["ls"]),
        claude("/p", {"command": 5}),
        claude("/p", {"a": json.loads("[" * 200 + "]" * 200)}, tool="Deep"),
        {"type": "response_item", "payload": None},
        codex("response_item", type="function_call", name="shell", call_id="c", arguments="{"),
        function("shell", command=[]),
        b'{"type": "assistant", "mess',
    ],
    ids=lambda bad: repr(bad)[:30],
)
def test_a_bad_line_is_skipped_and_counted(tmp_path, bad):
    calls, reading = read(write(tmp_path / "log.jsonl", claude("/p", "ls"), b"\r\n", bad))
    assert (len(calls), reading.bad_lines, reading.first_bad_line) == (1, 1, f"{tmp_path}/log.jsonl:3")


def test_a_bom_and_half_a_surrogate_pair_spoil_no_line(tmp_path):
    calls, reading = read(
        write(tmp_path / "log", b"\xef\xbb\xbf", claude("/p", "a"), claude("/p", "b\ud83d"))
    )
    assert (fates(calls), reading.bad_lines) == ([("a", "unknown"), ("b\ufffd", "unknown")], 0)


def test_a_huge_line_is_never_in_memory(tmp_path):
    with (tmp_path / "log.jsonl").open("wb") as file:
        file.seek(200 << 20)
        file.write(b"\n" + json.dumps(claude("/p", "ls")).encode())
    tracemalloc.start()
    calls, reading = read(tmp_path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (len(calls), reading.bad_lines) == (1, 1) and peak < 40 << 20


JSON = st.recursive(
    st.none() | st.integers() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=2), inner, max_size=2),
    max_leaves=3,
)


@given(st.data())
def test_no_field_of_the_wrong_type_ends_the_reading(tmp_path, data):
    names = ("claude-code", "codex", "codex-code-mode")
    text = Path(observed(data.draw(st.sampled_from(names)), tmp_path, Path("/p"))).read_text()
    lines = [json.loads(line) for line in text.splitlines()]
    for line in lines:
        holder = line
        while True:
            key = data.draw(st.sampled_from(list(holder) if isinstance(holder, dict) else range(len(holder))))
            if (
                not (holder[key] and isinstance(holder[key], dict | list))
                or data.draw(st.integers(0, 4)) == 4
            ):
                break
            holder = holder[key]
        holder[key] = data.draw(JSON)
    calls, reading = read(write(tmp_path / "log", *lines, claude("/p", "the end")))
    assert reading.lines == len(lines) + 1 and {"command": "the end"} in [call.input for call in calls]


def test_a_folder_is_searched_past_a_fifo_and_a_loop(tmp_path):
    write(tmp_path / "session/subagents/agent-1.jsonl", claude("/p", "ls"))
    write(tmp_path / "old.jsonl.zst", b"packed")
    os.mkfifo(tmp_path / "pipe.jsonl")
    (tmp_path / "loop.jsonl").symlink_to("loop.jsonl")
    (tmp_path / "up").symlink_to(tmp_path)
    calls, reading = read(tmp_path, tmp_path / "session")
    assert (len(calls), reading.files) == (1, 1) and "compressed" in reading.warnings[0]


@pytest.mark.parametrize(
    ("name", "slug"), [("absent", "missing-log"), ("notes", "no-calls"), ("empty", "no-calls")]
)
def test_a_path_without_calls_is_an_error_even_beside_a_good_one(tmp_path, name, slug):
    write(tmp_path / "notes", b"hello\n")
    (tmp_path / "empty").mkdir()
    with pytest.raises(InputError) as caught:
        read(write(tmp_path / "good.jsonl", claude("/p", "ls")), tmp_path / name)
    assert (caught.value.slug, caught.value.file) == (slug, str(tmp_path / name))


def test_a_session_of_talk_alone_is_an_error_only_by_itself(tmp_path):
    talk = write(tmp_path / "talk.jsonl", {"type": "user", "message": {"content": "hello"}})
    assert len(read(talk, write(tmp_path / "good.jsonl", claude("/p", "ls")))[0]) == 1
    with pytest.raises(InputError, match="no tool call"):
        read(talk)
