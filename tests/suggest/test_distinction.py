"""Only a rule that no generated input tells from its partners may be cut."""

import json

import pytest

from rulerent.experiments.suggest.distinction import Distinguisher
from rulerent.experiments.trials import open_trials
from rulerent.project.project import Project


def compare_first(project, gone=()):
    """The first rule, against all the others."""
    opened = Project(project.root)
    with open_trials(opened, opened.policies(), None, None) as (trials,):
        first, *others = trials.rules.rules
        cut = [others[at] for at in gone]
        partners = [one for one in others if one not in cut]
        cases = opened.corpus(trials.rules).cases
        return Distinguisher(trials, opened.placeholders, cases).compare(first, partners, cut)


@pytest.mark.parametrize(
    ("rule", "partner"),
    [
        (r"git (push|pull|fetch) --force", r"git (push|pull) --force"),
        (r"rm (-v )?-rf", r"rm -rf"),
        (r"git\s+reset", r"git reset"),
        (r"git reset", r"\bgit reset"),
        (r"git reset", r"^git reset"),
        (r"push --force", r"push --force(?!-with-lease)"),
        (r"push --force", r"push --force(?!.*--dry-run)"),
        (r"(?i)drop table", r"drop table|DROP TABLE"),
        (r"kill -\d+ now", r"kill -\d now"),
        (r"curl.*\| sh", r"curl.{0,80}\| sh"),
        (r"wipe /dev/sd[a-z]", r"wipe /dev/sd[a-f]"),
        (r"(a|b)x(c|d)", r"axc|axd|bxc"),
    ],
)
def test_a_small_difference_is_found(project, rule, partner):
    found = compare_first(project.deny_list(rule, partner).cases(ok=["ls"]))
    assert (found.answer, found.may_cut) == ("told-apart", False)
    assert found.case.label == "deny"


def test_a_rule_inside_its_partner_may_be_cut(project):
    found = compare_first(project.deny_list(r"git reset --(hard|merge)", r"reset --").cases(ok=["ls"]))
    assert found.may_cut, found.why
    assert found.tried > 30


def test_a_field_that_only_the_rule_reads_is_tried(project):
    project.python_hook(
        """
        if re.search("drop (table|view|index|schema)", command + call["tool_input"].get("file_path", "")):
            sys.exit(2)
        if "drop" in command:
            sys.exit(2)
        """
    ).cases(ok=["ls"])
    assert "file_path" in compare_first(project).case.input["tool_input"]


def test_a_partner_that_is_cut_already_covers_nothing(project):
    project.deny_list("git reset --hard", "reset --hard", "drop table").cases(ok=["ls"])
    assert compare_first(project, gone=[0]).answer == "told-apart"


def test_a_rule_that_never_fires_is_untested(project):
    project.python_hook(
        """
        DENY = ["DROP TABLE", "drop table"]
        if any(one in command.lower() for one in DENY):
            sys.exit(2)
        """
    ).cases(ok=["ls"])
    assert compare_first(project).answer == "untested"


def test_a_test_without_a_pattern_is_untested(project):
    project.python_hook(
        """
        if "git reset" in command or len(command) > 5000:
            sys.exit(2)
        if "reset" in command:
            sys.exit(2)
        """
    ).cases(ok=["ls"])
    assert compare_first(project).answer == "untested"


@pytest.mark.parametrize(
    ("condition", "answer"),
    [
        ("if", "not-told-apart"),
        ('if not __import__("os").path.exists(".may-push") and', "untested"),
        ('if call.get("permission_mode") != "bypassPermissions":\n  if', "untested"),
    ],
)
def test_a_partner_under_a_condition_does_not_stand_in(project, condition, answer):
    deny = " in command:\n    sys.exit(2)\n"
    project.python_hook(f'if "push --force"{deny}{condition} "push"{deny}').cases(ok=["ls"])
    assert compare_first(project).answer == answer


def test_a_partner_of_another_level_does_not_stand_in(project):
    rules = [{"level": "critical", "regex": "push --force"}, {"level": "strict", "regex": "push"}]
    loop = 'for one in RULES:\n    if re.search(one["regex"], command):\n        sys.exit(2)\n'
    found = compare_first(project.python_hook(f"RULES = {rules}\n{loop}").cases(ok=["ls"]))
    assert "other conditions" in found.why


def test_a_crash_without_the_rule_is_untested(project):
    project.deny_list("git reset", "reset", then="").cases(ok=["ls"])
    guard = project.root / "guard.py"
    guard.write_text(guard.read_text().replace("for pattern", "assert len(DENY) == 2\nfor pattern"))
    assert compare_first(project).answer == "untested"


@pytest.mark.parametrize(
    ("entries", "answer"),
    [
        (["Bash(git push --force:*)", "Bash(git push:*)"], "not-told-apart"),
        (["Bash(git push:*)", "Bash(git push --force:*)"], "told-apart"),
        (["Bash(git push*)", "Bash(git push *)"], "told-apart"),
        (["Read(./secrets/**)", "Read(./secrets/*.txt)"], "told-apart"),
        (["Read(./secrets/*.txt)", "Read(./secrets/**)"], "not-told-apart"),
    ],
)
def test_permission_entries(project, entries, answer):
    project.write(".claude/settings.json", json.dumps({"permissions": {"deny": entries}}))
    project.policy(kind="permissions", files=[".claude/settings.json"]).cases(ok=["ls"])
    found = compare_first(project)
    assert found.answer == answer, found
