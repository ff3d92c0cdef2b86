import json
from itertools import product
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rulerent.agents.codex.findings import rules_findings
from rulerent.agents.codex.rules import Rules, parse_rules, read_rules
from rulerent.agents.launch import Launch

RULES = ".codex/rules/a.rules"


def found(project, *, user=False):
    launch = Launch.at(project.root, project.root, user=user)
    return rules_findings(launch, read_rules(launch))


def test_duplicates_covered_and_overridden_rules_name_their_cause(project):
    project.write(
        RULES,
        """
        prefix_rule(["git", ["log", "diff"]])
        prefix_rule(["git", ["diff", "log"]])
        prefix_rule(["git", "log", "-p"])
        prefix_rule(["npm", "test"])
        prefix_rule(["npm"], "prompt")
        prefix_rule(["npm", "publish"], "forbidden")
        """,
    )
    assert [(each.code, each.line, each.related.line, each.removable) for each in found(project)] == [
        ("codex-duplicate", 2, 1, True),
        ("codex-covered", 3, 1, True),
        ("codex-overridden", 4, 5, True),
    ]


@pytest.mark.parametrize(
    ("pattern", "code"),
    [
        (["git", "push", "*"], "codex-wildcard"),
        (["git push"], "codex-joined-words"),
        (["git", "push --force"], "codex-joined-words"),
        (["git", "add", "~"], "codex-shell-syntax"),
        (["git", "log", "|", "sh"], "codex-shell-syntax"),
    ],
)
def test_a_forbidden_rule_that_protects_nothing_is_never_a_line_to_delete(project, pattern, code):
    project.write(RULES, f'prefix_rule({pattern}, "forbidden")\n' * 2)
    assert [(each.code, each.severity, each.removable) for each in found(project)] == [
        (code, "error", False)
    ] * 2


def test_saved_approvals_are_no_findings(project):
    saved = [["/bin/zsh", "-lc", "ls *.py"], ["rg", "a b", "-g", "*.py"], ["git", "commit", "-m", "fix it"]]
    project.write(RULES, "".join(f"prefix_rule({pattern})\n" for pattern in saved))
    assert found(project) == []


def test_a_rule_is_not_removable_for_the_sake_of_another_file(project, private_home):
    trust = f'projects.{json.dumps(str(project.root))}.trust_level = "trusted"'
    project.write(private_home / ".codex/config.toml", trust)
    project.write(private_home / RULES, 'prefix_rule(["a"])\nprefix_rule(["b", "c"])')
    project.write(RULES, 'prefix_rule(["a", "b"])\nprefix_rule(["b"])')
    assert [(each.file, each.line, each.removable) for each in found(project, user=True)] == [
        (RULES, 1, False)
    ]


def test_files_that_do_not_load_say_why(project):
    project.write(".codex/config.toml", "a = 1\nmodel = ")
    project.write(".codex/rules/b.rules", 'prefix_rule(["a"], "deny")')
    (project.root / ".codex/rules/c.rules").symlink_to(project.write(RULES, 'prefix_rule(["a"])'))
    findings = found(project, user=True)
    assert [(each.code, each.line) for each in findings] == [
        ("codex-config-invalid", 2),
        ("codex-untrusted", 1),
        ("codex-rules-invalid", 1),
        ("codex-rules-link", 1),
    ]
    assert "once the project is trusted" in findings[0].consequence


PROGRAMS, WORDS = ["a", "/x/a", "rm"], ["b", "-f"]
COMMANDS = [
    " ".join([program, *words])
    for program in [*PROGRAMS, "/y/a", "/x/rm"]
    for count in range(3)
    for words in product(WORDS, repeat=count)
]


def choices(words):
    return st.lists(st.sampled_from(words), min_size=1, max_size=2)


statements = st.builds(
    lambda form, first, rest, decision: form.format(f"prefix_rule({[first, *rest]}, {decision!r})"),
    st.sampled_from(["{}", "{}", "{}", "for x in [1, 2]: {}"]),
    choices(PROGRAMS),
    st.lists(choices(WORDS), max_size=2),
    st.sampled_from(["allow", "prompt", "forbidden"]),
)


@settings(max_examples=300)
@given(st.lists(statements, min_size=2, max_size=8), st.booleans(), st.randoms())
def test_deleting_any_of_the_removable_rules_changes_no_decision(lines, has_hosts, random):
    launch = Launch.at(Path("/nowhere"), Path("/nowhere"), user=False)
    lines = [*lines, 'host_executable("a", ["/x/a"])'] if has_hosts else lines

    def decisions(kept):
        rules = Rules(launch, [parse_rules("\n".join(kept), RULES)])
        scripts = [*COMMANDS, *(f"a b && {command}" for command in COMMANDS)]
        rulings = (rules.decide("Bash", {"command": script}) for script in scripts)
        return [(ruling.decision, ruling.sandboxed, ruling.startup_error) for ruling in rulings]

    findings = rules_findings(launch, [parse_rules("\n".join(lines), RULES)])
    removable = [finding.line for finding in findings if finding.removable]
    for gone in (removable, random.sample(removable, len(removable) // 2)):
        assert decisions(line for number, line in enumerate(lines, 1) if number not in gone) == decisions(
            lines
        )
