import os

import pytest

from rulerent.agents.launch import Launch
from rulerent.agents.loading import load_pile
from rulerent.experiments.weighing import weigh, weigh_pile

RULES = "# Tools\n\n- Use pnpm. Never use npm.\n- Run the tests.\n\n# Git\n\nAsk before you push."


@pytest.fixture
def repository(project):
    (project.root / ".git").mkdir()
    return project


def weighed(project, *arguments):
    run = project.run("weigh", "--json", *arguments)
    assert run.status == 0, run.stderr
    return run.json


def test_files_come_in_load_order_and_only_those_always_loaded_are_in_the_total(repository, private_home):
    (private_home / ".claude").mkdir()
    (private_home / ".claude/CLAUDE.md").write_text("Be brief.")
    repository.write("CLAUDE.md", "@docs/style.md")
    repository.write("docs/style.md", RULES)
    repository.write(".claude/rules/api.md", "---\npaths: ['api/**']\n---\nValidate input.")
    repository.write("AGENTS.md", "Shadowed.")
    found = weighed(repository)
    assert [(file["path"], file["loads"], file["chars"]) for file in found["files"]] == [
        (str(private_home / ".claude/CLAUDE.md"), "always", 9),
        ("CLAUDE.md", "always", 14),
        ("docs/style.md", "always", len(RULES)),
        (".claude/rules/api.md", "conditional", 15),
        ("AGENTS.md", "never", 0),
    ]
    assert "api/**" in found["files"][3]["why"]
    for key in ("lines", "chars", "tokens"):
        assert found["total"][key] == sum(file[key] for file in found["files"][:3])
    assert found["total"]["band"][0] < found["total"]["tokens"] < found["total"]["band"][1]
    assert (found["basis"], found["method"], found["family"]) == ("observed", "estimate", "claude")
    assert weighed(repository, "--no-user")["files"][0]["path"] == "CLAUDE.md"


def test_what_is_stripped_does_not_count_and_is_shown(repository):
    repository.write("CLAUDE.md", f"<!-- {'long note ' * 100}-->\n{RULES}")
    (file,) = weighed(repository)["files"]
    assert (file["chars"], file["lines"], file["on_disk"]["lines"]) == (len(RULES), 8, 9)
    assert [(part["fate"], part["line"]) for part in file["left_out"]] == [("stripped", 1)]
    assert "stripped: a comment" in repository.run("weigh").stdout
    assert weighed(repository, "CLAUDE.md")["total"]["chars"] == file["on_disk"]["chars"]


def test_rules_past_the_cut_weigh_nothing(repository):
    repository.write("AGENTS.md", "".join(f"- Rule {number} {'短く書く。' * 12}\n" for number in range(200)))
    found = weighed(repository, "--agent", "codex")
    cut = [rule for rule in found["rules"] if rule["fate"] == "cut"]
    assert 0 < cut[0]["chars"] < len(cut[0]["text"])
    assert {rule["tokens"] for rule in cut[1:]} == {0}
    assert sum(rule["tokens"] for rule in found["rules"]) == pytest.approx(found["total"]["tokens"], rel=0.08)
    shown = repository.run("weigh", "--agent", "codex", "--by", "rule").stdout
    assert (shown.count("(partly cut off)"), shown.count("(cut off)")) == (1, len(cut) - 1)


@pytest.mark.parametrize(
    ("by", "ids"),
    [
        ("section", ["tools", "git"]),
        ("rule", ["use-pnpm-never-use-npm", "run-the-tests", "ask-before-you-push"]),
        ("sentence", ["use-pnpm", "never-use-npm", "run-the-tests", "ask-before-you-push"]),
    ],
)
def test_by_sets_the_grain(repository, by, ids):
    repository.write("CLAUDE.md", RULES)
    found = weighed(repository, "--by", by)
    assert [rule["id"] for rule in found["rules"]] == ids
    assert [section["id"] for section in found["sections"]] == ["tools", "git"]
    shown = repository.run("weigh", "--by", by).stdout
    assert all(name in shown for name in ids)


def test_cost_needs_the_users_price(repository):
    repository.write("CLAUDE.md", ("x" * 108 + "\n") * 160 + "x")
    assert weighed(repository)["total"]["cost"] is None
    assert "$" not in repository.run("weigh").stdout
    total = weighed(repository, "--price", "3")["total"]
    assert total["cost"]["usd"] == pytest.approx(total["tokens"] * 1000 * 3 / 1_000_000)
    assert total["usual_files"] == 2.0
    assert "before prompt caching" in repository.run("weigh", "--price", "3").stdout


def test_a_large_pile_fits_one_screen(repository):
    repository.write("CLAUDE.md", RULES * 50)
    for number in range(30):
        repository.write(
            f".claude/skills/s{number}/SKILL.md", f"---\ndescription: Job {number}\n---\n{RULES}"
        )
        repository.write(f".claude/rules/r{number}.md", RULES)
        repository.write(f".claude/rules/p{number}.md", f"---\npaths: ['a/**']\n---\n{RULES}")
    shown = repository.run("weigh").stdout
    assert "30 skill descriptions" in shown
    assert len(shown.splitlines()) <= 50
    assert "s29/SKILL.md" in repository.run("weigh", "--by", "section").stdout


def test_the_projects_agent_wins_over_the_users_files(repository, private_home):
    (private_home / ".claude").mkdir()
    (private_home / ".claude/CLAUDE.md").write_text("Be brief.")
    repository.write("GEMINI.md", RULES)
    found = weighed(repository)
    assert (found["agent"], found["basis"], found["family"]) == ("gemini", "documented", "gemini")
    assert "not observed" in repository.run("weigh").stdout


def test_nothing_to_weigh_says_where_it_looked(repository):
    run = repository.run("weigh", "--json")
    assert run.slug == (2, "no-instructions")
    assert all(name in run.stderr for name in ("CLAUDE.md", "AGENTS.md", ".cursorrules"))


@pytest.mark.parametrize("name", ["missing.md", "pipe", ".git"])
def test_a_named_file_that_cannot_be_read_is_refused(repository, name):
    os.mkfifo(repository.root / "pipe")
    assert repository.run("weigh", name, "--json").slug == (2, "no-file")


def test_text_that_is_not_utf8_is_pointed_out(repository):
    (repository.root / "CLAUDE.md").write_bytes(RULES.encode("utf-16"))
    assert "CLAUDE.md is not UTF-8" in repository.run("weigh", "--by", "sentence").stdout


def test_rule_text_cannot_steer_the_terminal(repository):
    repository.write("CLAUDE.md", "# A\x1b[2J\n- [bold]one\x1b]0;x\x07\n# B\n- two\n")
    for arguments in ((), ("--by", "rule")):
        shown = repository.run("weigh", *arguments).stdout
        assert "\x1b" not in shown
        assert "[bold]one\\u{1B}" in shown


def test_a_pile_is_weighed_alike_without_splitting(repository):
    repository.write("CLAUDE.md", RULES)
    quick = weigh_pile(load_pile(Launch.at(repository.root, repository.root), "claude-code"))
    assert (quick.total, quick.files[0].rules) == (weigh(repository.root).total, ())


@pytest.mark.parametrize("flags", [(), ("--by", "rule")])
def test_a_secret_in_a_rule_is_not_printed(repository, flags):
    secret = "a1b2c3d4e5" * 3 + "abcdef"
    repository.write("CLAUDE.md", f"- Push with ghp_{secret} only.\n- Be brief.")
    shown = repository.run("weigh", *flags).stdout
    assert "Push with @GITHUB_TOKEN@ only." in shown and secret[:10] not in shown
