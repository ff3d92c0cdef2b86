"""The one writer: a file is whole or as it was, and no link is followed."""

import errno
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from rulerent.disk.writing import PARTIAL, write_file


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def written_by_a_child(path, prelude):
    code = f"{prelude}\nfrom pathlib import Path\nfrom rulerent.disk.writing import write_file\n"
    argv = [sys.executable, "-c", f"{code}write_file(Path({str(path)!r}), 'new' * 1000)"]
    return subprocess.run(argv, capture_output=True, text=True, check=False)


def test_text_is_written_as_it_is_and_the_mode_stays(tmp_path):
    path = tmp_path / "file"
    path.write_text("old")
    path.chmod(0o640)
    write_file(path, "é\r\n\udcff")
    assert (path.read_bytes(), path.stat().st_mode & 0o777) == ("é\r\n\\udcff".encode(), 0o640)
    assert names(tmp_path) == ["file"]


def test_killed_writer_leaves_the_old_file_and_the_next_one_clears_up(tmp_path):
    path = tmp_path / "file"
    path.write_text("old")
    for _ in range(2):
        assert written_by_a_child(path, "import os; os.fsync = lambda _: os.kill(os.getpid(), 9)").returncode
    assert (path.read_text(), len(list(tmp_path.glob(f"{PARTIAL}*")))) == ("old", 1)
    write_file(tmp_path / "other", "")
    assert names(tmp_path) == ["file", "other"]


def test_write_that_does_not_fit_leaves_the_old_file_and_names_it(tmp_path):
    path = tmp_path / "file"
    path.write_text("old")
    child = written_by_a_child(path, "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (9, 9))")
    assert f"File too large: {str(path)!r}" in child.stderr
    assert (path.read_text(), names(tmp_path)) == ("old", ["file"])


@pytest.mark.parametrize("name", ["link", "dangling", "folder/file", "../outside/file"])
def test_nothing_is_written_through_a_link(tmp_path, name):
    inside, outside = tmp_path / "inside", tmp_path / "outside"
    for folder in (inside, outside):
        folder.mkdir()
    (outside / "file").write_text("old")
    for link, target in {"link": outside / "file", "dangling": outside / "new", "folder": outside}.items():
        (inside / link).symlink_to(target)
    with pytest.raises(OSError, match="nothing is written through one") as caught:
        write_file(inside / name, "new", within=inside)
    assert caught.value.errno == errno.ELOOP
    assert {path.name: path.read_text() for path in outside.iterdir()} == {"file": "old"}


def test_new_file_takes_the_place_of_none(tmp_path):
    path = tmp_path / "a/b/file"
    write_file(path, "first", within=tmp_path, new=True)
    with pytest.raises(FileExistsError):
        write_file(path, "second", new=True)
    assert (path.read_text(), names(path.parent)) == ("first", ["file"])


def test_writers_at_once_leave_the_whole_text_of_one(tmp_path):
    texts = [str(number % 10) * 50_000 for number in range(60)]
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda text: write_file(tmp_path / "file", text), texts))
    assert (tmp_path / "file").read_text() in texts
    assert names(tmp_path) == ["file"]
