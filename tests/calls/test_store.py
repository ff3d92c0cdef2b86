import shutil
import sqlite3
import subprocess

import pytest

from rulerent import InputError
from rulerent.core.reply import Change, Reply, ToolCall, Usage, Work
from rulerent.store.replies import ReplyStore

WORK = Work((ToolCall("Bash", {"command": "ls"}, denied=True),), (Change("a.bin", "added", None),), 1)


@pytest.mark.parametrize(
    "reply",
    [Reply(""), Reply("a\0b \ud83d é\r\n", True, Usage(1, 2, 3, 4), 0.25, "m"), Reply("done", work=WORK)],
)
def test_a_reply_comes_back_as_it_was(tmp_path, reply):
    ReplyStore(tmp_path).put("key", reply)
    assert ReplyStore(tmp_path).get("key") == reply


def test_the_first_format_still_opens(tmp_path):
    (tmp_path / ".rulerent").mkdir()
    with sqlite3.connect(tmp_path / ".rulerent/replies.sqlite") as old:
        old.executescript(
            """
            CREATE TABLE replies (key TEXT PRIMARY KEY, at TEXT NOT NULL, reply TEXT NOT NULL);
            CREATE TABLE choices (key TEXT PRIMARY KEY, value TEXT NOT NULL);
            INSERT INTO replies VALUES ('key', '2026-12-25T12:00:00+00:00', '{"text": "hi", "cut_off": false,
                "usage": {"input": 1, "cache_read": 2, "cache_write": 3, "output": 4}, "cost": null,
                "model": "m", "work": null}');
            PRAGMA user_version = 1;
            """
        )
    assert ReplyStore(tmp_path).get("key") == Reply("hi", usage=Usage(1, 2, 3, 4), model="m")


def test_git_ignores_the_store(tmp_path):
    subprocess.run(["git", "init", "-q"], cwd=tmp_path, check=True)
    ReplyStore(tmp_path).put("key", Reply("hi"))
    assert subprocess.check_output(["git", "status", "--porcelain"], cwd=tmp_path) == b""


def test_a_newer_store_is_refused_with_both_numbers(tmp_path):
    ReplyStore(tmp_path).put("key", Reply("hi"))
    sqlite3.connect(tmp_path / ".rulerent/replies.sqlite").execute("PRAGMA user_version = 9")
    with pytest.raises(InputError, match="format is 9, and this release reads 1"):
        ReplyStore(tmp_path).get("key")


def test_a_damaged_store_is_refused_and_left_as_it_is(tmp_path):
    path = tmp_path / ".rulerent/replies.sqlite"
    path.parent.mkdir()
    path.write_bytes(b"not a database" * 100)
    with pytest.raises(InputError, match="damaged"):
        ReplyStore(tmp_path).put("key", Reply("hi"))
    assert path.read_bytes() == b"not a database" * 100


@pytest.mark.parametrize("link", [".rulerent", ".rulerent/replies.sqlite", ".rulerent/.gitignore"])
def test_nothing_is_written_through_a_link(tmp_path, link):
    root, elsewhere = tmp_path / "project", tmp_path / "elsewhere"
    elsewhere.mkdir()
    (root / link).parent.mkdir(parents=True)
    (root / link).symlink_to(elsewhere if link == ".rulerent" else elsewhere / "file")
    with pytest.raises(InputError, match="symlink"):
        ReplyStore(root).put("key", Reply("hi"))
    assert not list(elsewhere.iterdir())


def test_a_store_that_was_never_closed_can_be_read_or_moved_away(tmp_path):
    killed = ReplyStore(tmp_path)
    killed.put("key", Reply("hi"))
    shutil.copytree(tmp_path / ".rulerent", tmp_path / "kept/.rulerent")
    assert ReplyStore(tmp_path / "kept").get("key") == Reply("hi")
    shutil.copytree(tmp_path / ".rulerent", tmp_path / "moved/.rulerent")
    (tmp_path / "moved/.rulerent/replies.sqlite").unlink()
    fresh = ReplyStore(tmp_path / "moved")
    fresh.put("other", Reply("ho"))
    assert (fresh.get("key"), fresh.get("other")) == (None, Reply("ho"))
