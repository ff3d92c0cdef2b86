"""The command, and what is particular to each format."""

import json
import os
import pty
import re
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from reported import HOSTILE, measured_policy, measured_prose, replace_in

from rulerent.cli.main import main
from rulerent.core.overview import Entry
from rulerent.experiments.overview import overview
from rulerent.reports.html import html_report
from rulerent.reports.html.token_map import token_map
from rulerent.reports.markdown_report import LARGEST, markdown_report
from rulerent.reports.sarif import sarif_report


def report(project, *arguments):
    return main(["report", "-C", str(project.root), *arguments])


def alerts(project):
    return json.loads(sarif_report(overview(project.root)))["runs"][0]["results"]


def allow(project, *entries, file=".claude/settings.json"):
    project.write(file, json.dumps({"permissions": {"allow": entries}}, indent=1))


def test_stdout_gets_the_report_alone(project):
    project.write("CLAUDE.md", "- Use pnpm.\n")
    run = project.run("report")
    assert (run.status, run.stderr) == (0, "")
    assert run.stdout == html_report(overview(project.root))


def test_a_terminal_gets_no_html(project):
    project.write("CLAUDE.md", "- Use pnpm.\n")
    screen, terminal = pty.openpty()
    done = subprocess.run(project.command("report"), stdout=terminal, stderr=subprocess.PIPE, text=True)
    os.close(terminal)
    os.close(screen)
    assert done.returncode == 2
    assert "-o report.html" in done.stderr


@pytest.mark.parametrize("kind", ["html", "markdown", "sarif"])
def test_json_is_one_document_and_a_report_may_be_written_again(project, capsys, kind):
    project.write("CLAUDE.md", "- Use pnpm.\n")
    assert report(project, "--json", "--format", kind) == 0
    document = json.loads(capsys.readouterr().out)
    assert (document["format"], document["summary"]["not-measured"]) == (1, 1)
    assert [report(project, "--format", kind, "-o", "out") for _ in range(2)] == [0, 0]
    assert (project.root / "out").read_text() == document["content"]


@pytest.mark.parametrize(
    ("target", "slug"), [("CLAUDE.md", "not-empty"), (".", "no-file"), ("a/b", "no-file")]
)
def test_nothing_else_is_written_over(project, capsys, target, slug):
    project.write("CLAUDE.md", "- Run rulerent report before a release.\n")
    before = project.snapshot()
    assert report(project, "--json", "-o", target) == 2
    assert json.loads(capsys.readouterr().out)["error"]["slug"] == slug
    assert project.snapshot() == before


def test_files_that_are_no_text_still_give_a_report(project):
    project.write("CLAUDE.md", "- Use pnpm.\n\n@pipe.md\n\n@loop.md\n")
    os.mkfifo(project.root / "pipe.md")
    (project.root / "loop.md").symlink_to("loop.md")
    allow(project, "Bash(\ud800\0)", "Bash(\ud800\0)")
    project.write(".claude/rules/a.md", "").write_bytes("- Be brief.".encode("utf-16"))
    (project.root / os.fsdecode(b".claude/rules/\xff.md")).write_text("@docs/missing.md\n")
    for kind in ("html", "markdown", "sarif"):
        assert report(project, "--format", kind, "-o", kind) == 0
        text = (project.root / kind).read_text("utf-8")
        assert "import-broken" in text
        assert "The prose is left out" in text
        assert "\0" not in text


def test_markdown_holds_no_markup_from_the_project(project):
    measured_prose(project, "vital", "harmful", more=f"- {HOSTILE}\n")
    allow(project, f"Bash({HOSTILE})", f"Bash({HOSTILE})", "Bash(`*)", "Bash(`a b *)")
    text = markdown_report(overview(project.root))
    page = MarkdownIt("commonmark").enable("table").render(text)
    structure = "h2 h3 p strong table thead tbody tr th td code br"
    assert set(re.findall(r"<(\w+)", page)) == set(structure.split())
    assert "onerror" in page
    assert not {"\u202e", "\x1b"} & set(text)
    assert "@someone" not in re.sub(r"<code>.*?</code>", "", page)


def test_markdown_fits_a_comment_and_says_what_is_cut(project):
    allow(project, *(f"Bash(tool{number // 2} {'長' * 300})" for number in range(220)))
    text = markdown_report(overview(project.root))
    assert len(text.encode()) <= LARGEST
    assert re.search(r"Only [1-9]\d+ of 110 rows", text)


def test_sarif_holds_what_needs_a_look(project):
    found = {one["ruleId"]: one["level"] for one in alerts(measured_policy(project))}
    assert found == {"verdict/broken": "error", "verdict/no-case": "note"}


def test_a_fingerprint_is_unique_and_survives_a_move(project):
    allow(project, *["Bash(ls *)"] * 3)
    before = [one["partialFingerprints"]["rulerent/v1"] for one in alerts(measured_policy(project))]
    allow(project, "Bash(pwd)", *["Bash(ls *)"] * 3)
    replace_in(project.root / "guard.py", "DENY =", "\n\nDENY =")
    assert [one["partialFingerprints"]["rulerent/v1"] for one in alerts(project)] == before
    assert len(set(before)) == 4


def test_a_uri_is_encoded_and_starts_from_the_repository(project):
    (project.root.parent / ".git").mkdir()
    project.write("rulerent.toml", "")
    project.write(".claude/rules/50% é#.md", "\n@docs/missing.md\n".lstrip())
    place = alerts(project)[0]["locations"][0]["physicalLocation"]
    assert place["artifactLocation"]["uri"] == "my%20project/.claude/rules/50%25%20%C3%A9%23.md"
    assert place["region"] == {"startLine": 1, "endLine": 1}


def test_a_sarif_message_holds_no_link_or_placeholder(project):
    allow(project, "Bash(echo [a](1) {0} *)", "Bash(echo [a](1) {0} b *)")
    assert r"echo \[a\](1) {{0}}" in alerts(project)[0]["message"]["text"]


@given(st.lists(st.tuples(st.integers(1, 5000), st.booleans()), min_size=1, max_size=300))
def test_a_tile_has_the_area_of_its_tokens(rules):
    entries = [Entry("a", None, "a", 1, 1, "a", size, None, ("rule",) * stale) for size, stale in rules]
    total, tiles = sum(size for size, _ in rules), list(token_map(entries))
    assert sum(len(tile.entries) for tile in tiles) == len(entries)
    for tile in tiles:
        x, y, width, height = tile.box
        assert width * height == pytest.approx(10_000 * tile.tokens / total, abs=0.2)
        assert 0 <= min(x, y) <= max(x + width, y + height) <= 100.01
