"""Gemini CLI, Cursor and Copilot, and the signs of each agent."""

import pytest
from agents.loading.trees import FIFO, Link, Tree

from rulerent.agents.loading import LOADERS, has_config, places_looked


@pytest.fixture
def tree(tmp_path):
    return Tree(tmp_path)


def test_each_pile_says_what_it_rests_on(tree):
    assert [(pile.basis, pile.version) for pile in map(tree.pile, LOADERS)] == [
        ("observed", "2.1.358"),
        ("observed", "0.177.3"),
        *[("documented", None)] * 3,
    ]


def test_gemini_follows_five_hops_and_reads_the_names_it_is_given(tree):
    chain = {f"{n}.md": f"@./{n + 1}.md" for n in range(1, 7)}
    tree.write(chain | {"GEMINI.md": "@./1.md", "a/GEMINI.md": "a", "AGENTS.md": "a"})
    loads = tree.loads("gemini")
    assert (loads["5.md"], loads["6.md"], loads["a/GEMINI.md"]) == ("always", "too-deep", "conditional")
    assert "AGENTS.md" not in loads
    tree.write({".gemini/settings.json": {"context": {"fileName": ["AGENTS.md"]}}})
    assert tree.loads("gemini") == {"AGENTS.md": "always"}


def test_cursor_has_four_kinds_of_rule(tree):
    headers = {
        "a": "globs: **/*\nalwaysApply: true",
        "b": "globs: *.py,*.js",
        "c": "description: x",
        "d": "globs:",
    }
    tree.write({f".cursor/rules/{name}.mdc": f"---\n{header}\n---\nx" for name, header in headers.items()})
    files = tree.write({".cursor/rules/e.md": "x"}).pile("cursor").files
    assert [(file.path.stem, file.text, file.why) for file in files] == [
        ("a", "x", ""),
        ("b", "x", "when a file that matches *.py, *.js is used"),
        ("c", "x", "when the model picks it by its description"),
        ("d", "x", "when it is mentioned by name"),
        ("e", "", "a rule's name must end in .mdc"),
    ]


def test_copilot_merges_every_agents_files_and_drops_copies(tree):
    modular = ".github/instructions/py.instructions.md"
    tree.write(
        {".github/copilot-instructions.md": "@../a.md", "a.md": "a", "AGENTS.md": "b", "CLAUDE.md": "b"}
    )
    tree.write({"GEMINI.md": "@c.md", "c.md": "c", modular: "---\napplyTo: '**/*.py'\n---\nx"})
    assert tree.loads("copilot") == {
        **dict.fromkeys((".github/copilot-instructions.md", "a.md", "AGENTS.md", "GEMINI.md"), "always"),
        modular: "conditional",
        "CLAUDE.md": "shadowed",
    }


@pytest.mark.parametrize(
    ("name", "agents"),
    [
        ("README.md", []),
        ("{home}/.claude/CLAUDE.md", []),
        (".github/workflows/ci.yml", []),
        ("node_modules/x/AGENTS.md", []),
        ("AGENTS.md", ["claude-code", "codex"]),
        ("claude.md", ["claude-code"]),
        ("a/b/CLAUDE.md", ["claude-code"]),
        (".codex/config.toml", ["codex"]),
        ("GEMINI.md", ["gemini"]),
        (".cursorrules", ["cursor"]),
        (".github/copilot-instructions.md", ["copilot"]),
    ],
)
def test_signs_of_each_agent(tree, name, agents):
    launch = tree.write({name: "x"}).launch()
    assert [agent for agent in LOADERS if has_config(launch, agent)] == agents


def test_the_places_run_from_the_top_to_the_start(tree):
    assert places_looked(tree.launch("a"), "cursor") == [
        ".cursor",
        ".cursorrules",
        "a/.cursor",
        "a/.cursorrules",
    ]


@pytest.mark.parametrize("agent", LOADERS)
@pytest.mark.parametrize(
    "content", [FIFO, Link("no"), b"\xff\xfe\0\x01", "@a\0b @" + "x" * 5000], ids=range(4)
)
def test_no_file_is_too_odd(tree, agent, content):
    names = "CLAUDE.md AGENTS.md GEMINI.md .gitignore .gemini/settings.json .cursor/rules/a.mdc"
    names += " .claude/skills/s/SKILL.md .claude/agents/a.md .agents/skills/s/SKILL.md"
    names += " .github/instructions/a.instructions.md"
    files = tree.write(dict.fromkeys(names.split(), content)).pile(agent).files
    assert files
    assert all(file.why for file in files if file.loads != "always")
