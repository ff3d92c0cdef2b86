"""Each case is one that Claude Code 2.1.358 was seen to treat so."""

import pytest
from agents.loading.trees import FIFO, Link, Tree

from rulerent.core.pile import Fate, Kind

RULE = ".claude/rules/r.md"
MEMORY = "{home}/.claude/projects/{project_slug}/memory/MEMORY.md"


@pytest.fixture
def tree(tmp_path):
    return Tree(tmp_path)


def test_each_line_has_its_fate_and_its_true_number(tree):
    source = "---\na: b\n---\n\nOne\n\n<!-- two\nthree -->\n\n<!-- four --> five\n"
    file = tree.write({"CLAUDE.md": source}).files()["CLAUDE.md"]
    assert (file.source, file.text) == (source, "One\n\n five")
    assert "".join(source[start:end] for start, end in file.kept) == file.text
    assert [file.fate(*lines) for lines in ((2, 2), (5, 5), (7, 8), (10, 10))] == [
        Fate.STRIPPED,
        Fate.LOADED,
        Fate.STRIPPED,
        Fate.LOADED,
    ]


@pytest.mark.parametrize(
    ("source", "text"),
    [
        (b"\xef\xbb\xbfa\n", "a"),
        (b"\xef\xbb\xbf<!-- a -->", "<!-- a -->"),
        (b"a\n  <!-- b -->", "a\n  <!-- b -->"),
        (b"a\r\nb\r\n", "a\r\nb"),
        (b"a\r\n\r\n<!-- x -->\r\n\r\nb\r\n", "a\n\nb"),
        (b"\xe9\x00z", "\ufffd\0z"),
        ("a".encode("utf-16"), "\ufffd\ufffda\0"),
        (b"---\nt: a --- b\n---\nc", "b\n---\nc"),
    ],
)
def test_odd_bytes_reach_the_model_as_they_do(tree, source, text):
    assert tree.write({"CLAUDE.md": source}).files()["CLAUDE.md"].text == text


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        ("<!-- x -->\n", "empty"),
        (FIFO, "unreadable"),
        (Link("nowhere"), "unreadable"),
        (Link("CLAUDE.md"), "unreadable"),
        (b"x" * (4 * 2**20 + 1), "too-large"),
    ],
    ids=range(6),
)
def test_a_claude_md_that_does_not_load_leaves_the_fallback_on(tree, content, cause):
    assert tree.write({"CLAUDE.md": content, "AGENTS.md": "a"}).loads() == {
        "AGENTS.md": "always",
        "CLAUDE.md": cause,
    }


@pytest.mark.parametrize(
    ("text", "is_imported"),
    [
        ("- run `x @a.md y`", True),
        ("run `x @a.md y`", False),
        ("see @a.md).", True),
        ("see @a.md's", False),
        ("see @a.json.", False),
        ("see @a.json now", True),
        ("<div>\n@a.md\n</div>", False),
        ("<!-- x --> @a.md", True),
        ("\\@a.md", False),
        ("@a.mdc", False),
    ],
)
def test_what_is_an_import(tree, text, is_imported):
    tree.write({"CLAUDE.md": text, "a.md": "a", "a.json": "a", "a.mdc": "a"})
    assert any(file.kind is Kind.IMPORT for file in tree.pile().always) == is_imported


def test_imports_reach_four_hops_by_the_shortest_route_that_comes(tree):
    tree.write({f"{n}.md": f"@{n + 1}.md" for n in range(1, 7)} | {"CLAUDE.md": "@1.md"})
    assert tree.loads()["4.md"] == "always"
    assert tree.loads()["5.md"] == "too-deep"
    assert tree.files()["2.md"].imported_by == tree.project / "1.md"
    assert tree.write({"CLAUDE.md": "@1.md @5.md"}).loads()["6.md"] == "always"


def test_an_import_from_outside_is_not_even_read_until_it_is_approved(tree):
    tree.write({"CLAUDE.md": "@~/secret.md", "{home}/secret.md": "secret"})
    file = tree.files()[str(tree.home / "secret.md")]
    assert (file.cause, file.source, file.outside) == ("unapproved", "", True)
    tree.write(
        {"{home}/.claude.json": {"projects": {"{project}": {"hasClaudeMdExternalIncludesApproved": True}}}}
    )
    assert tree.pile().always[1].text == "secret"


def test_from_a_subfolder_the_imports_of_the_top_are_outside(tree):
    loads = tree.write({"CLAUDE.md": "@AGENTS.md", "AGENTS.md": "a"}).loads(cwd="sub")
    assert loads == {"CLAUDE.md": "always", "AGENTS.md": "unapproved"}


def test_no_user_leaves_out_all_that_is_outside_the_repository(tree):
    outside = ("{home}/.claude/CLAUDE.md", "{parent}/CLAUDE.md", "{managed}/CLAUDE.md", MEMORY, "../x.md")
    tree.write(dict.fromkeys(outside, "x") | {"CLAUDE.md": "a", "CLAUDE.local.md": Link("../x.md")})
    assert [file.outside for file in tree.pile().files] == [True, True, True, False, True, True]
    pile = tree.pile(user=False)
    assert [file.shown for file in pile.files] == ["CLAUDE.md"]
    assert "CLAUDE.local.md" in pile.notes[0]


@pytest.mark.parametrize(
    ("header", "loads"),
    [
        ("paths: '**/*'", "conditional"),
        ("paths:\n\t- a/**", "conditional"),
        ("title: a: b\npaths: a/**", "conditional"),
        ("paths:\n  - **/*.py", "always"),
        ("paths: 5", "always"),
        ("paths: " + "[" * 5000, "conditional"),
    ],
    ids=range(6),
)
def test_front_matter_decides_when_a_rule_loads(tree, header, loads):
    assert tree.write({RULE: f"---\n{header}\n---\nx"}).loads()[RULE] == loads


def test_a_rules_folder_that_links_to_itself_is_read_once(tree):
    assert tree.write({RULE: "x", ".claude/rules/loop": Link(".")}).loads() == {RULE: "always"}


@pytest.mark.parametrize(
    ("glob", "loads"),
    [("**/{r,s}.md", "excluded"), ("**/rules/**", "excluded"), (RULE, "always"), ("**/rules", "always")],
)
def test_excludes_match_the_absolute_path(tree, glob, loads):
    assert (
        tree.write({RULE: "x", ".claude/settings.json": {"claudeMdExcludes": [glob]}}).loads()[RULE] == loads
    )


def test_memory_is_cut_at_a_line_by_its_characters(tree):
    [file] = tree.write({MEMORY: "---\na: b\n---\n" + ("é" * 999 + "\n") * 40}).pile().files
    assert (file.text.count("\n") + 1, file.line_of(file.cut.start)) == (25, 29)
    assert (file.fate(28, 28), file.fate(29, 29)) == (Fate.LOADED, Fate.CUT)


def test_a_worktree_shares_the_memory_of_its_checkout(tree):
    tree.write({MEMORY: "m", "{parent}/other/.git": "gitdir: {project}/.git/worktrees/other\n"})
    assert [file.text for file in tree.pile(cwd="../other").files] == ["m"]


def test_a_worktree_is_not_given_the_files_of_its_main_checkout_again(tree):
    inner = ".claude/worktrees/x"
    tree.write({f"{inner}/.git": "gitdir: {project}/.git/worktrees/x\n", f"{inner}/CLAUDE.md": "own"})
    tree.write({"CLAUDE.md": "main", ".claude/rules/r.md": "rule", "CLAUDE.local.md": "personal"})
    tree.write({".claude/commands/c.md": "borrowed"})

    assert [file.text for file in tree.pile(cwd=inner).always] == ["personal", "own", "- c: borrowed"]


def test_a_symlinked_rule_is_excluded_by_its_target(tree):
    tree.write({"docs/d.md": "d", ".claude/rules/r.md": Link("{project}/docs/d.md")})
    tree.write({".claude/settings.json": {"claudeMdExcludes": ["**/docs/**"]}})

    assert tree.loads() == {".claude/rules/r.md": "excluded"}


def test_the_list_of_skills_commands_and_subagents(tree):
    tree.write(
        {
            ".claude/skills/a/SKILL.md": "---\nname: other\ndescription: |\n  one\n  two\n---\nbody",
            ".claude/skills/b/SKILL.md": "# Title\n\nbody",
            ".claude/skills/c/SKILL.md": "---\ndescription: project\n---\n",
            "{home}/.claude/skills/c/SKILL.md": "---\ndescription: user\n---\n",
            ".claude/commands/x/y.md": "---\ndescription: use: this\n---\n",
            ".claude/agents/z.md": "---\nname: helper\ndescription: helps\n---\n",
        }
    )
    texts = ["- helper: helps", "- c: user", "- a (other): one two", "- b: Title", "- x:y: use: this"]
    assert [file.text for file in tree.pile().always] == texts
    assert tree.files()[".claude/skills/a/SKILL.md"].fate(7, 7) is Fate.ON_CALL


@pytest.mark.parametrize(
    ("files", "texts"),
    [
        ({"{home}/.claude/CLAUDE.md": Link("{project}/AGENTS.md")}, ["a", "a"]),
        ({"{home}/.claude/CLAUDE.md": "u @{project}/AGENTS.md"}, ["u", "a"]),
        ({"{home}/.claude/CLAUDE.md": "u @{project}/CLAUDE.md", "CLAUDE.md": "c"}, ["u", "c"]),
    ],
)
def test_the_fallback_when_the_users_file_reaches_into_the_project(tree, files, texts):
    assert [file.text[0] for file in tree.write(files | {"AGENTS.md": "a"}).pile().always] == texts
