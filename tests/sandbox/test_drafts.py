"""The commands that draft cases."""

import pytest
from replay.logs import claude, write

from rulerent.core.errors import InputError
from rulerent.experiments.replay.run import replay
from rulerent.experiments.suggest.run import suggest


@pytest.mark.parametrize("name", ["folder/new.jsonl", "file.jsonl"])
def test_a_draft_is_not_written_through_a_link(project, tmp_path, name):
    outside = tmp_path / "outside"
    outside.mkdir()
    (project.root / "folder").symlink_to(outside)
    (project.root / "file.jsonl").symlink_to(outside / "new.jsonl")
    project.deny_list("sudo").cases(ok=["ls"])
    log = write(tmp_path / "log.jsonl", claude(project.root, "ls"))
    with pytest.raises(InputError, match="leads out of the project"):
        suggest(project.root, output=project.root / name)
    with pytest.raises(InputError, match="leads out of the project"):
        replay([log], project.root, draft=name)
    assert not list(outside.iterdir())


def test_suggest_reuses_the_sweep_before_it(project):
    assert project.deny_list("sudo").cases(flag=["sudo ls"]).ablate().json["trials"] > 0
    assert suggest(project.root).trials == 0
