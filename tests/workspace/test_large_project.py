"""`gate` and `prune` copy little of a large project, and answer as they do on a whole copy."""

import json

import pytest
from gates import git, permit

import rulerent
from rulerent.experiments.gating import copying, shared_files
from rulerent.experiments.gating.checkout import open_checkout
from rulerent.workspace import layout, snapshot
from rulerent.workspace.files import shows_use


@pytest.fixture
def both_ways(project, monkeypatch, tmp_path):
    """Gives the answer on a whole copy, and the answer once the project counts as large."""
    if not shows_use(tmp_path):
        pytest.skip("this file system does not record reads")
    project.write("bulk/deep/unread.txt", "hay")
    project.write("vault/keys/id", "")
    project.write("src/app/main.py", "")
    (project.root / "src/app/keys").symlink_to("../../vault/keys")

    def spare_bulk(module, name):
        copy = getattr(module, name)

        def checked(source, *rest):
            assert "unread.txt" not in source
            return copy(source, *rest)

        monkeypatch.setattr(module, name, checked)

    def answers(work):
        whole = work()
        monkeypatch.setattr(shared_files, "_FEW_FILES", 0)
        monkeypatch.setattr(layout, "_MANY_FILES", 0)
        spare_bulk(copying, "_copy_file")
        spare_bulk(snapshot, "fingerprint_file")
        return whole, work()

    return answers


def read_through_a_link(project):
    call = {"tool_name": "Read", "tool_input": {"file_path": "src/app/keys/id"}}
    project.write("tests/cases/reads.jsonl", json.dumps({"input": call, "label": "flag"}))
    permit(project, deny=["Read(/vault/**)", "Read(/vault/**)"])
    project.policy(
        "perms", kind="permissions", files=[".claude/settings.json"], corpus=["tests/cases/*.jsonl"]
    )


def test_the_gate_finds_the_same(project, both_ways):
    read_through_a_link(project)
    project.write("CLAUDE.md", "See @docs/a/b/style.md and @docs/a/gone.md\n")
    project.write("docs/a/b/style.md", "- Write the tests first.\r\n")
    project.write("packages/web/CLAUDE.md", "See @../../notes/x/other.md\n")
    project.write("notes/x/other.md", "")
    project.write("apps/api/.claude/skills/ship/SKILL.md", "---\ndescription: Ships.\n---\n")
    project.write(".gemini/settings.json", '{"context": {"fileName": "BRIEF.md"}}')
    project.write("lib/core/BRIEF.md", "See @./absent.md\n")
    git(project.root, "init")
    git(project.root, "add", "--all")

    def record():
        (project.root / "rulerent.lock").unlink(missing_ok=True)
        result = rulerent.gate(project.root, record=True)
        with open_checkout(project.root) as checkout:
            scan = checkout.look(lambda: rulerent.scan(checkout.root, user=False))
        return result.today, result.warnings, {file.path for one in scan.agents for file in one.weight.files}

    (lock, warnings, files), deferring = both_ways(record)
    assert deferring == (lock, warnings, files)
    assert {"notes/x/other.md", "lib/core/BRIEF.md", "apps/api/.claude/skills/ship/SKILL.md"} <= files
    assert "docs/a/b/style.md" in {load.file for load in lock.loads}
    assert {error.file for error in lock.errors} == {"CLAUDE.md"}
    assert {rule.reason for rule in lock.rules} == {"redundant"}


def test_a_link_in_a_deferred_folder_brings_no_stale_verdict(project, monkeypatch, both_ways):
    monkeypatch.setattr(layout, "_MANY_FILES", 0)
    read_through_a_link(project)
    assert {one.reason for one in rulerent.ablate(project.root, cache="trust").rules} == {"redundant"}
    (project.root / "src/app/keys").unlink()
    assert {one.reason for one in rulerent.ablate(project.root, cache="trust").rules} == {"no-case"}


def test_prune_cuts_the_same(project, both_ways):
    read_through_a_link(project)
    project.write("hooks/deny.txt", "mkfs\nmkfs\nshred\n")
    project.write("lib/x/flags", "-E")
    run = "grep $(cat lib/x/flags) -f hooks/deny.txt || true"
    project.policy(kind="command", files=["hooks/deny.txt"], run=run).cases(flag=["mkfs x"], ok=["ls"])
    whole, deferring = both_ways(lambda: rulerent.prune(project.root, include=["redundant"]).diff)
    assert deferring == whole
    assert b"-mkfs" in whole and b"vault" in whole


def test_prune_tries_its_patch_on_a_hook_that_reads_another_policys_file(project, both_ways):
    project.write("hooks/deny.txt", "mkfs\nmkfs\n")
    project.write("other/list.txt", "shred\n")
    project.policy("one", kind="command", files=["hooks/deny.txt"], run="grep -f hooks/deny.txt || true")
    run = "test $(wc -l < hooks/deny.txt) = 2 && echo mkfs; grep -f other/list.txt || true"
    project.policy("two", kind="command", files=["other/list.txt"], run=run).cases(flag=["mkfs x"])
    for pruning in both_ways(lambda: rulerent.prune(project.root, include=["redundant"])):
        assert pruning.diff == b""
        assert "of two" in "".join(one.why for one in pruning.put_back)
