import zlib

import msgspec
import pytest

from rulerent.core.errors import MeasurementError
from rulerent.experiments.cluster.parcel import Parcel, unpack


def test_nothing_from_outside_is_sent_but_the_files_under_test(project, tmp_path):
    (tmp_path / "dotfiles").mkdir()
    for name in ("guard.sh", "private"):
        (tmp_path / "dotfiles" / name).write_text(f"text of {name}")
    (project.root / "hooks").symlink_to(tmp_path / "dotfiles")
    (project.root / "linked").symlink_to(tmp_path / "dotfiles/private")
    for name in (".git/config", ".env", "notes.txt"):
        project.write(name, f"text of {name}")
    sent = zlib.decompress(Parcel(project.root, ["hooks/guard.sh"], [".env"], []).packed())
    names = ("guard.sh", "private", ".git/config", ".env", "notes.txt")
    assert [name for name in names if f"text of {name}".encode() in sent] == ["guard.sh", "notes.txt"]


@pytest.mark.parametrize("name", ["../outside/file", "link", "link/file"])
def test_nothing_is_unpacked_outside_the_folder(tmp_path, name):
    (tmp_path / "outside").mkdir()
    entries = [(b"link", "link", b"../outside", 0), (name.encode(), "file", b"text", 0o644)]
    with pytest.raises(MeasurementError):
        unpack(zlib.compress(msgspec.msgpack.encode(entries)), tmp_path / "tree", {})
    assert not list((tmp_path / "outside").iterdir())
