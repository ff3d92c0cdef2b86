"""Instruction files that are huge, deep or no files at all."""

import os

import pytest
from in_process import project

from rulerent.core.limits import FOLDER_DEPTH, INSTRUCTIONS_SIZE

__all__ = ["project"]


def test_a_file_past_the_limit_is_refused_only_where_an_agent_would_load_it_whole(project):
    with project.write("AGENTS.md", "- Use pnpm.\n" * 3_000).open("a") as file:
        file.truncate(INSTRUCTIONS_SIZE.most + 1)
    for words in (["--agent", "cursor"], ["AGENTS.md"]):
        assert project.run("weigh", "--json", *words).slug == (2, "over-limit")
    assert project.run("weigh", "--json", "--agent", "claude-code").json["files"][0]["loads"] == "never"


def test_deep_folders_are_passed_over_with_a_note_and_stop_the_gate(project):
    for depth in (FOLDER_DEPTH.most - 2, FOLDER_DEPTH.most + 1):
        project.write(f".claude/rules/{'d/' * depth}r.md", "- Use pnpm.\n")
    assert len(project.run("weigh", "--json").json["files"]) == 1
    assert "too large or deep" in project.run("weigh").stdout
    assert project.run("gate", "--record", "--json").slug == (2, "over-limit")


def test_a_run_of_stars_in_an_exclusion_is_one(project):
    project.write("CLAUDE.md", "- Use pnpm.\n")
    project.write(".claude/settings.json", f'{{"claudeMdExcludes": ["**/{"*" * 30}x", "**/{"*" * 30}.md"]}}')
    assert project.run("weigh", "--agent", "claude-code", "--json").json["files"][0]["loads"] == "never"


@pytest.mark.parametrize("make", [os.mkfifo, lambda path: path.symlink_to(path.name)], ids=["fifo", "loop"])
def test_no_command_waits_on_what_is_no_file(project, make):
    project.write("CLAUDE.md", "@more.md\n\n- Run `make all`.\n")
    for name in ("more.md", "AGENTS.md", ".gitignore", "Makefile"):
        make(project.root / name)
    assert {found["code"] for found in project.run("scan", "--json").json["findings"]} == {"file-unreadable"}
    for command in ("weigh", "report", "prune", "gate --record"):
        assert project.run(*command.split(), "--json").status == 0
