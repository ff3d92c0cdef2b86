import subprocess

import pytest

from rulerent.syntax.patch import unified_diff


@pytest.mark.parametrize("name", ["a b/é.md", 'q"uo\\te.md', "tab\t.md"])
@pytest.mark.parametrize(
    ("before", "after"),
    [
        (b"a\nb", b"a\n"),
        (b"a\nb", b"b"),
        (b"a\r\nb\r\n", b"a\r\n"),
        (b"a\rb\x0c\n-- c\n\xff\n", b"a\rb\x0c\n\xff\n"),
        (b"a\n", b""),
        (b"a\n", None),
    ],
)
def test_git_makes_the_very_bytes(tmp_path, name, before, after):
    path = tmp_path / name
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(before)
    subprocess.run(["git", "apply"], input=unified_diff(name, before, after), cwd=tmp_path, check=True)
    assert (path.read_bytes() if path.exists() else None) == after
