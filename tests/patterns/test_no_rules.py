"""The error for a list without rules gives a remedy that works for this kind."""

import pytest


@pytest.mark.parametrize(
    ("content", "keys", "remedy"),
    [
        ("[]", {}, "holds the patterns"),
        ('{"root": "sudo"}', {}, "say with `named`"),
        ('["sudo"]', {"skip": "sudo"}, "`skip` leave none"),
    ],
)
def test_the_remedy_fits(project, content, keys, remedy):
    project.write("list.json", content)
    run = project.policy(kind="patterns", files=["list.json"], **keys).cases(flag=["sudo"]).run("ablate")
    assert (run.status, remedy in run.stderr) == (2, True)


def test_a_list_with_old_mac_line_ends_is_not_taken_for_one_pattern(project):
    (project.root / "list.txt").write_bytes(b"kilo\rlima\r")
    run = project.policy(kind="patterns", files=["list.txt"]).cases(flag=["kilo"]).ablate()
    assert run.slug == (2, "bad-rule-file") and "carriage return" in run.stderr
