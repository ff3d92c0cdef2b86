import pytest

from rulerent import InputError
from rulerent.project.prose_project import ProseProject


def pile_of(project, config=None, **keys):
    if config is not None:
        project.write("rulerent.toml", f"[prose]\n{config}\n")
    return ProseProject(project.root, **keys).pile


def texts(pile, *gone):
    return {file.path: file.text for file in pile.variant(frozenset(gone))}


def test_the_default_is_what_the_agent_always_loads(project, private_home):
    project.write(
        "CLAUDE.md", "---\nowner: us\n---\n- Use pnpm.\n- Use tabs.\n\n<!-- a note -->\n\n@docs/git.md\n"
    )
    project.write("docs/git.md", "- Rebase.\n")
    project.write(".claude/rules/py.md", "---\npaths: '*.py'\n---\n- Use ruff.\n")
    project.write("AGENTS.md", "- Shadowed.\n")
    (private_home / ".claude").mkdir()
    (private_home / ".claude/CLAUDE.md").write_text("- Private.\n")
    pile = pile_of(project)
    assert [rule.id for rule in pile.rules] == ["use-pnpm", "use-tabs", "rebase"]
    without = texts(pile, "use-pnpm")
    assert list(without) == ["CLAUDE.md", "docs/git.md"]
    assert without["CLAUDE.md"].split() == ["-", "Use", "tabs.", "@docs/git.md"]
    assert "owner: us" in pile.variant(frozenset({"use-pnpm"}))[0].source


def test_equal_rules_in_two_files_have_their_own_ids(project):
    project.write("CLAUDE.md", "- Use pnpm.\n- Use pnpm.\n\n@more.md\n")
    project.write("more.md", "- Use pnpm.\n- Use tabs.\n")
    pile = pile_of(project)
    assert [rule.id for rule in pile.rules][:3] == ["use-pnpm", "use-pnpm~2", "use-pnpm~3"]
    assert texts(pile, "use-pnpm~3") == texts(pile) | {"more.md": "- Use tabs."}


def test_a_rule_takes_its_import_along_unless_another_holds_it(project):
    project.write("CLAUDE.md", "- Read @a.md first.\n- Follow @b.md always.\n")
    project.write("a.md", "- Then @b.md too.\n")
    project.write("b.md", "- Rebase.\n")
    pile = pile_of(project)
    first, last = (rule.id for rule in pile.rules if rule.file == "CLAUDE.md")
    assert list(texts(pile, last)) == ["CLAUDE.md", "a.md", "b.md"]
    assert list(texts(pile, first)) == ["CLAUDE.md", "b.md"]
    assert list(texts(pile, first, last)) == ["CLAUDE.md"]


def test_named_files_are_the_pile_of_an_api_model(project):
    project.write("CLAUDE.md", "- Use pnpm.\n")
    project.write("docs/style.md", "- Use tabs.\n")
    assert texts(pile_of(project, 'files = "docs/*.md"\nmodel = "openai:m"')) == {
        "docs/style.md": "- Use tabs."
    }


def test_an_agent_gets_all_that_it_loads_and_only_named_files_are_measured(project):
    project.write("CLAUDE.md", "- Use pnpm.\n\n@AGENTS.md\n")
    project.write("AGENTS.md", "- Use tabs.\n")
    pile = pile_of(project, 'files = ["AGENTS.md"]\nmodel = "claude-code:"')
    assert ([rule.id for rule in pile.rules], list(texts(pile))) == (["use-tabs"], ["CLAUDE.md", "AGENTS.md"])


def test_a_file_that_the_agent_would_not_load_is_refused(project):
    project.write("CLAUDE.md", "- Use pnpm.\n")
    project.write("AGENTS.md", "- Use tabs.\n")
    with pytest.raises(InputError, match="only a fallback"):
        pile_of(project, 'files = ["AGENTS.md"]\nmodel = "claude-code:"')


def test_rules_past_the_budget_of_codex_are_not_measured(project):
    project.write("AGENTS.md", "".join(f"- Rule {number} {'x' * 1000}\n" for number in range(40)))
    pile = pile_of(project, 'agent = "codex"')
    assert len(pile.rules) == 32
    assert "from line 33 on" in pile.warnings[0]
    assert "Rule 33" not in texts(pile, pile.rules[0].id)["AGENTS.md"]


@pytest.fixture
def secret(project, tmp_path):
    project.write("CLAUDE.md", "- Use pnpm.\n")
    (tmp_path / "secret.md").write_text("- The password is hunter2.\n")
    return tmp_path / "secret.md"


def test_a_linked_file_from_outside_is_sent_only_if_allowed(project, secret):
    (project.root / "CLAUDE.local.md").symlink_to(secret)
    pile = pile_of(project)
    assert "hunter2" not in str(pile.variant(frozenset()))
    assert f"--allow-file {secret}" in pile.warnings[0]
    assert "hunter2" in texts(pile_of(project, outside=[secret]))["CLAUDE.local.md"]


def test_an_imported_file_from_outside_is_sent_only_if_allowed(project, secret):
    project.write("CLAUDE.md", "- Use pnpm.\n\n@../secret.md\n")
    pile = pile_of(project)
    assert "hunter2" not in str(pile.variant(frozenset()))
    assert f"--allow-file {secret}" in pile.warnings[0]
    assert "hunter2" in texts(pile_of(project, outside=[secret]))[str(secret)]


@pytest.mark.parametrize("entry", ["../secret.md", "../*.md", "link.md"])
def test_the_config_cannot_name_a_file_from_outside(project, secret, entry):
    (project.root / "link.md").symlink_to(secret)
    with pytest.raises(InputError, match="--allow-file"):
        pile_of(project, f'files = ["{entry}"]')


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ('modle = "x"', r"rulerent.toml:2: `modle` .* Did you mean `model`"),
        ('\nchannel = "both"', r"rulerent.toml:3: .* is not one of user, system"),
        ("price = { input = 1 }", "this price has no `output`"),
        ("price = { input = 1, outptu = 2 }", "Did you mean `output`"),
        ("margin = 20", r"`margin`: Expected a number <= 0.5"),
        ('files = ["missing.md"]', "matches no file"),
    ],
)
def test_a_slip_in_the_config_is_named(project, config, message):
    project.write("CLAUDE.md", "- Use pnpm.\n")
    with pytest.raises(InputError, match=message):
        pile_of(project, config)


def test_another_kind_of_model_leaves_the_host_and_the_price_behind(project):
    config = (
        'model = "openai:a"\nbase_url = "http://127.0.0.1:1"\nprice = { input = 1, output = 1 }\npack = 3'
    )
    project.write("rulerent.toml", f"[prose]\n{config}\n")
    same, other = (ProseProject(project.root, model=name).config for name in ("openai:b", "anthropic:b"))
    assert (same.base_url, same.price) == ("http://127.0.0.1:1", None)
    assert (other.base_url, other.price, other.pack) == (None, None, 3)


def test_a_copy_for_a_task_leaves_out_the_studies(project):
    project.write("rulerent.toml", '[copy]\nskip = ["data"]\n')
    project.write("studies/volume/study.toml", "")
    assert ProseProject(project.root).skip == ("data", "studies/volume")
