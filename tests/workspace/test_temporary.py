import subprocess
import sys

from rulerent.workspace.temporary import temporary_folder

HOLDER = """
import sys
from rulerent.workspace.temporary import temporary_folder
with temporary_folder(sys.argv[1]) as folder:
    (folder / "file").touch()
    print(folder, flush=True)
    sys.stdin.read()
"""


def test_a_killed_runs_folder_goes_with_the_next_run_and_not_before(tmp_path):
    pipe = subprocess.PIPE
    with subprocess.Popen(
        [sys.executable, "-c", HOLDER, tmp_path], stdin=pipe, stdout=pipe, text=True
    ) as holder:
        file = tmp_path / holder.stdout.readline().strip() / "file"
        with temporary_folder(tmp_path):
            assert file.exists()
        holder.kill()
    assert file.exists()
    with temporary_folder(tmp_path):
        assert not file.exists()
    assert not list(tmp_path.iterdir())


def test_folders_that_only_look_like_ours_stay(tmp_path):
    for name in ("rulerent-notes/run/file", "elsewhere/run/file", "elsewhere/.rulerent-owner"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "rulerent-link").symlink_to("elsewhere")
    before = set(tmp_path.rglob("*"))
    with temporary_folder(tmp_path) as first, temporary_folder(tmp_path) as second:
        assert first.is_dir() and second.is_dir()
    assert set(tmp_path.rglob("*")) == before
