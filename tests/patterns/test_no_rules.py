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
