import pytest
from gates import DENY, SETTINGS, breaches, edit, gate, keep, lock_of, measured, permit, record

import rulerent


def test_with_no_config_a_new_entry_is_named_with_its_place(project):
    record(permit(project, deny=DENY))
    result = gate(permit(project, deny=[*DENY, "Bash(dd *)"]).root)
    (breach,) = result.breaches
    assert (breach.code, breach.text, breach.file, breach.line) == (
        "new-rule",
        "deny Bash(dd *)",
        SETTINGS,
        6,
    )
    assert 'keep = ["Bash(dd *)"]' in breach.remedy
    assert result.notes[0].startswith("No rule is measured")


def test_a_first_policy_leaves_the_old_entries_known_and_lets_a_case_admit_the_new(project):
    record(permit(project, deny=DENY))
    permit(measured(project), deny=[*DENY, "Bash(dd *)"])
    assert breaches(project) == []


@pytest.mark.parametrize(
    ("lists", "expected"),
    [
        ({"deny": DENY[::-1]}, []),
        ({"deny": DENY[:1]}, []),
        ({"deny": [*DENY, "Bash(dd *)"]}, []),
        ({"deny": [*DENY, "Bash(scp *)"]}, [("new-rule", "bash-scp")]),
        ({"deny": [*DENY, DENY[1]]}, [("new-rule", "bash-curl~2")]),
        ({"deny": ["Bash(curl)", *DENY]}, [("new-rule", "bash-curl")]),
        ({"deny": [DENY[0], "Bash(curl -s *)"]}, [("edited-rule", "bash-curl-s")]),
        ({"deny": DENY[:1], "allow": DENY[1:]}, [("edited-rule", "bash-curl")]),
        ({"deny": DENY[1:]}, [("case-wrong", "rm x")]),
        ({"deny": [*DENY, "Bash(ls)"]}, [("newly-broken", "bash-ls"), ("case-wrong", "ls")]),
        (
            {"deny": [*DENY, "Bash(rm x)"]},
            [("no-longer-load-bearing", "bash-rm"), ("new-rule", "bash-rm-x")],
        ),
    ],
)
def test_a_change_to_the_entries(project, lists, expected):
    record(measured(project))
    assert breaches(permit(project, **lists)) == expected


def test_keep_admits_an_untested_rule_but_never_a_broken_one(project):
    record(measured(project))
    keep(permit(project, deny=[*DENY, "Bash(scp *)", "Bash(ls)"]), "Bash(scp *)", "bash-ls", "gone-*")
    result = gate(project.root)
    assert [one.subject for one in result.breaches if one.code != "case-wrong"] == ["bash-ls"]
    assert ["'gone-*'" in warning for warning in result.warnings] == [True]


def test_a_kept_entry_is_no_glob_for_later_ones(project):
    keep(permit(project, allow=["Bash(git *)"]), "Bash(git *)")
    record(project)
    assert breaches(permit(project, allow=["Bash(git *)", "Bash(git push)"])) == [
        ("new-rule", "bash-git-push")
    ]


def test_a_rule_that_takes_over_an_id_does_not_take_over_its_keep(project):
    keep(permit(project, deny=DENY), "bash-curl")
    record(project)
    assert breaches(permit(project, deny=DENY, allow=["Bash(curl)"])) == [("new-rule", "bash-curl")]


def test_exclude_does_not_hide_a_new_rule(project):
    record(permit(measured(project, exclude=["allow"]), deny=DENY, allow=["Bash(make)"]))
    permit(project, deny=DENY, allow=["Bash(make)", "Bash(npm *)"])
    assert breaches(project) == [("new-rule", "bash-npm")]
    keep(project, "allow")
    assert breaches(project) == []


def test_a_broken_rule_is_accepted_on_day_one_and_a_later_case_can_show_another(project):
    assert 'verdict = "broken"' in record(permit(measured(project), deny=[*DENY, "Bash(ls)"]))
    assert breaches(project) == []
    project.cases(deny=["rm x"], ok=["ls", "curl localhost"])
    assert breaches(project) == [("newly-broken", "bash-curl")]


def test_codex_rules_are_known_by_what_they_match(project):
    rule = 'prefix_rule(pattern=["git", "push"], decision="forbidden")\n'
    project.write(".codex/rules/a.rules", rule)
    record(project)
    project.write(".codex/rules/a.rules", rule.replace(", ", ",\n") + rule.replace("push", "reset"))
    assert breaches(project) == [("new-rule", "git-reset")]


def test_mending_a_voided_file_makes_no_entry_new(project):
    edit(permit(project, deny=DENY), SETTINGS, '*)"\n', '*)",\n')
    assert "voided-settings" in record(project)
    assert "voided-settings" not in record(permit(project, deny=DENY))


def test_a_hook_is_measured_again_beside_permissions(project):
    edit(permit(project, deny=DENY).deny_list("rm", "scp").cases(deny=["rm x"]), "guard.py", "scp", "ssh")
    record(project.policy("perms", kind="permissions", files=[SETTINGS]))
    edit(project, "guard.py", "'ssh'", "'ssh', 'mkfs'")
    assert breaches(project) == [("new-rule", "mkfs")]


def test_a_failed_measurement_is_never_recorded_or_kept(project):
    project.shell_command('case "$text" in *boom*) exit 7;; esac\ncase "$text" in *rm*) echo no;; esac\n')
    keep(project.cases(flag=["rm x", "boom"]), "*")
    codes = {code for code, _ in breaches(project, record=True, loosen=True)}
    assert codes == {"inconclusive", "case-unscored"}
    assert not (project.root / "rulerent.lock").exists()


def test_a_hook_that_cannot_run_is_no_answer(project):
    before = record(project.shell_command('case "$text" in *rm*) echo no;; esac\n').cases(flag=["rm x"]))
    edit(project, "rulerent.toml", "bash guard.sh", "no-such-shell guard.sh")
    with pytest.raises(rulerent.MeasurementError):
        gate(project.root, record=True, loosen=True)
    assert lock_of(project) == before


def test_a_deleted_deny_passes_but_is_named(project):
    record(permit(project, deny=DENY, allow=["Bash(make)"]))
    result = gate(permit(project, deny=DENY[:1]).root)
    assert result.passed
    assert result.notes[-1].endswith("missed: bash-curl.")


def test_an_entry_that_the_model_cannot_judge_is_recorded_only_once_excluded(project):
    permit(measured(project), deny=[*DENY, "Bash(* && *)"]).cases(deny=["ls", "cd apps/web && curl y"])
    (breach,) = gate(project.root, record=True).breaches
    assert (breach.code, 'add "bash-curl" to `exclude`' in breach.remedy) == ("inconclusive", True)
    edit(project, "rulerent.toml", "files =", 'exclude = ["bash-curl"]\nfiles =')
    assert 'reason = "excluded"' in record(project)
    assert breaches(project) == []


def test_no_rule_is_added_unseen_to_a_file_that_cannot_be_evaluated(project):
    record(permit(project, deny=DENY))
    unread = 'prefix_rule(pattern=sorted(["b", "a"], key=lambda word: word))\n'
    project.write(".codex/rules/team.rules", unread)
    assert breaches(project) == [("new-rule", "unread-team")]
    record(project, loosen=True)
    assert breaches(project) == []
    project.write(".codex/rules/team.rules", unread + 'prefix_rule(pattern=["rm"])\n')
    assert breaches(project) == [("edited-rule", "unread-team")]


@pytest.mark.parametrize("name", ["bash-curl", "Bash(curl *)"])
def test_keep_does_not_pass_to_a_rule_that_replaces_the_kept_one(project, name):
    keep(permit(project, deny=DENY), name)
    record(project)
    permit(project, deny=DENY[:1], allow=DENY[1:])
    [breach] = gate(project.root).breaches
    assert (breach.code, "--loosen" in breach.remedy, name in breach.problem) == ("edited-rule", True, True)
    record(project, loosen=True)
    assert breaches(project) == []


def test_a_glob_or_a_fresh_entry_of_keep_admits_a_replacement(project):
    keep(permit(project, deny=DENY), "bash-c*", "bash-rm")
    record(project)
    permit(project, deny=["Bash(rm)", "Bash(curl)"])
    assert breaches(project) == [("edited-rule", "bash-rm")]
    edit(project, "rulerent.toml", '"bash-rm"', '"Bash(rm)"')
    assert breaches(project) == []
