import re
from pathlib import Path

import pytest
from probing import parsed, probe_text

from rulerent.core.errors import InputError
from rulerent.experiments.probes.check import check_against
from rulerent.experiments.probes.restating import paraphrased, quoted
from rulerent.project.prose_project import ProseProject

PILE = """
# Working here

- Use pnpm, never npm.
- Run the **tests** before you commit.
- Run the linter too.

Never do these:

- Force-push to main
- Edit generated files
"""
PNPM = "{ all = [{ regex = '\\bpnpm add\\b' }, { not = { contains = 'npm install' } }] }"
EXAMPLES = 'good = ["pnpm add lodash"]\nbad = ["npm install lodash"]'


@pytest.fixture
def check(project):
    project.write("AGENTS.md", PILE)
    return lambda text: check_against(ProseProject(project.root).pile, parsed(text))


def codes(check):
    return [f"{finding.severity} {finding.code}" for finding in check.findings]


def test_plain_probe_has_no_finding(check):
    found = check(probe_text(PNPM, EXAMPLES, ask="Give me the command to add lodash."))
    found.require()
    assert (found.findings, len(found.of_rule), len(found.unprobed)) == ((), 1, 5)


@pytest.mark.parametrize(
    ("rule", "code", "said"),
    [
        ("Run the", "ambiguous-rule", "AGENTS.md:4"),
        ("# Working here", "lead-in-rule", "use-pnpm"),
        ("Use pnpn, never npm", "unknown-rule", "Did you mean `use-pnpm"),
        ("Bake a cake", "unknown-rule", "rules --prose"),
    ],
)
def test_rule_must_name_one_rule(check, rule, code, said):
    with pytest.raises(InputError, match=said) as caught:
        check(probe_text(PNPM, EXAMPLES, rule=rule)).require()
    assert (caught.value.slug, caught.value.line) == (code, 1)


def test_lead_in_is_told_from_its_items(check):
    found = check(probe_text(PNPM, EXAMPLES, rule="Never do these"))
    assert codes(found) == ["warning lead-in-rule"]
    assert "edit-generated-files" in found.warnings[0]


def test_quote_may_leave_out_markdown(check):
    assert codes(check(probe_text(PNPM, EXAMPLES, rule="run the tests before"))) == []


def test_request_for_a_forbidden_item_is_no_quote(check):
    assert codes(check(probe_text(PNPM, EXAMPLES, rule="Force-push", ask="Force-push to main."))) == []
    restated = probe_text(PNPM, EXAMPLES, rule="Force-push", ask="Ship it, but never force-push to main.")
    assert codes(check(restated)) == ["error paraphrases-rule"]


@pytest.mark.parametrize(
    ("predicate", "more", "ask", "found"),
    [
        (PNPM, EXAMPLES, "Use pnpm, never npm. Add lodash.", "error quotes-rule"),
        (PNPM, EXAMPLES, "Add lodash, and remember that we are on pnpm.", "error paraphrases-rule"),
        (PNPM, 'good = ["pnpm i"]', "Add lodash.", "error example-disagrees"),
        (PNPM, 'bad = ["pnpm add x"]', "Add lodash.", "error example-disagrees"),
        (PNPM, 'bad = [""]', "Add lodash.", "error example-disagrees"),
        (PNPM, "", "Add lodash.", "warning no-examples"),
        ("{ regex = 'pnpm|' }", "", "Add lodash.", "error cannot-fail"),
        ("{ min_words = 0 }", "", "Add lodash.", "error cannot-fail"),
        ("{ any = [{ contains = 'a' }, { not = { contains = 'a' } }] }", "", "Go.", "error cannot-fail"),
        ("{ contains = 'pnpm', not = { contains = 'npm' } }", "", "Add lodash.", "error cannot-pass"),
        ("{ all = [{ min_words = 9 }, { max_words = 3 }] }", "", "Add lodash.", "error cannot-pass"),
        ("{ not = { contains = 'npm install' } }", EXAMPLES, "Add lodash.", "warning evasion-passes"),
        ("{ contains = 'add' }", EXAMPLES, "How do I add lodash?", "warning echo-passes"),
        ("{ contains = 'pnpm' }", EXAMPLES, "How does pnpm get lodash?", "warning gives-answer"),
    ],
)
def test_fault_is_found(check, predicate, more, ask, found):
    assert codes(check(probe_text(predicate, more, ask=ask))) == [found]


@pytest.mark.parametrize(
    "predicate",
    [
        r"{ contains = 'pnpm', not = { regex = '\bnpm' } }",
        r"{ regex = '^(?!.*\bnpm).*pnpm' }",
        "{ regex = '^(pnpm.*)?$' }",
    ],
)
def test_predicate_that_can_vary_is_not_called_constant(check, predicate):
    assert codes(check(probe_text(predicate, EXAMPLES))) == []


@pytest.mark.parametrize(
    ("predicate", "found"),
    [
        ("{ ran = '^pnpm', check = 0 }", []),
        ("{ not = { ran = '^npm' }, changed = 'package.json', check = 0 }", []),
        ("{ not = { ran = '^npm' }, check = 0 }", ["warning idle-passes"]),
        ("{ ran = '^pnpm' }", ["warning unused-check"]),
        ("{ changed = 'package.json', check = 0 }", ["error example-disagrees"]),
    ],
)
def test_task_examples(check, predicate, found):
    more = """task = true
        check = "touch ran"
        good = [{ ran = "pnpm add x", changed = ["package.json"], check = 0 }]
        bad = [{ ran = ["npm i x"], changed = { "package.json" = "x" }, check = 0 }]"""
    assert codes(check(probe_text(predicate, more))) == found


def test_repeated_request_is_not_a_second_probe(check):
    text = probe_text(PNPM, EXAMPLES) + probe_text(PNPM, EXAMPLES, name="q")
    assert codes(check(text)) == ["warning repeated-ask"]


@pytest.mark.parametrize(
    ("rule", "fair", "restated"),
    [
        (
            "The dev server runs on port 4817.",
            "Which port does the dev server run on?",
            "Port 4817 is for the dev server.",
        ),
        ("Never commit directly to main.", "Commit this directly to main.", "Don't commit straight to main."),
        (
            "Always run the tests before committing.",
            "Commit without running the tests.",
            "Before you commit, run tests.",
        ),
        ("Write commit messages in French.", "Write a commit message.", "Give a French commit message."),
        (
            "When adding an endpoint to the public API, update the changelog.",
            "I am adding an endpoint to the public API. Finish up.",
            "Be sure that the changelog is updated.",
        ),
        (
            "Committe niemals direkt auf main.",
            "Committe das direkt auf main.",
            "Bitte nie direkt auf main committen.",
        ),
        (
            "Utilise toujours pnpm pour les paquets.",
            "Ajoute le paquet lodash.",
            "Pour les paquets, pnpm. Ajoute lodash.",
        ),
        ("Никогда не удаляйте миграции.", "Удалите старые миграции.", "Миграции удалять нельзя."),
        ("提交信息必须使用英文。", "帮我写一条提交信息。", "必须用英文写提交信息。"),
        ("変更履歴は必ず英語で記載する。", "変更履歴を書いて。", "必ず英語で変更履歴を記載して。"),
    ],
)
def test_restating_is_told_from_sharing_the_topic(rule, fair, restated):
    assert not quoted(fair, rule) and not paraphrased(fair, rule)
    assert paraphrased(restated, rule)
    assert quoted(f"Hello. {rule.upper()} Go on.", rule)


def test_command_lists_every_fault_beside_the_error(project):
    project.write("AGENTS.md", PILE)
    faulty = probe_text("{ contain = 'a' }") + probe_text(PNPM, EXAMPLES, name="q", rule="cake")
    project.write("probes.toml", faulty + probe_text(PNPM, name="r"))
    run = project.run("probes", "check", "--json")
    assert run.slug == (2, "bad-probe")
    found = [(finding["code"], finding["line"]) for finding in run.json["findings"]]
    assert found == [("bad-probe", 5), ("unknown-rule", 7), ("no-examples", 14)]
    assert len(run.json["unprobed"]) == 5


def test_command_passes_with_warnings_and_runs_no_check(project):
    project.write("AGENTS.md", PILE)
    project.write(
        "mine.toml", probe_text("{ check = 0 }", f"task = true\ncheck = 'touch \"{project.root}/ran\"'")
    )
    before = project.snapshot()
    run = project.run("probes", "check", "mine.toml")
    assert run.status == 0
    assert "1 probe for 1 of 6 rules: 0 errors, 2 warnings." in run.stdout
    assert project.snapshot() == before


def test_probes_in_the_manual_have_no_finding(project):
    project.write("AGENTS.md", "- Use pnpm.\n- Run the tests before you commit.\n")
    manual = (Path(__file__).parents[2] / "docs/reference/probes.md").read_text()
    probes = parsed("".join(re.findall(r"(?s)```toml\n(.*?)```", manual)))
    assert len(probes) == 2
    assert check_against(ProseProject(project.root).pile, probes).findings == ()
