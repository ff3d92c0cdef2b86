"""A policy of 60 rules or more takes at most 8 trials a case, in the shapes that make screening work hard."""

import pytest

NAMES = [f"tool{chr(97 + number // 26)}{chr(97 + number % 26)}" for number in range(64)]
HARMLESS = [f"ls folder{number}" for number in range(48)]
LOOP = 'for pattern in "${DENY[@]}"; do\n  [[ $text =~ $pattern ]] && { echo no; exit 0; }\ndone\nexit 0\n'


def array(patterns):
    return "DENY=(\n" + "".join(f"  '{pattern}'\n" for pattern in patterns) + ")\n"


def a_pattern_a_file(project):
    for name in [*NAMES, *(f"spare{number}" for number in range(10))]:
        project.write(f"rules/{name}.txt", f"{name} --now\n")
    body = (
        'for file in rules/*.txt; do\n  read -r pattern < "$file"\n  [[ $text =~ $pattern ]] && echo no\ndone'
    )
    project.shell_command(f"{body}\nexit 0", files=["rules/*.txt"])


def a_broad_rule_behind_each(project):
    project.shell_command(array([*NAMES, "tool.. --now"]) + LOOP)


def a_random_log_name(project):
    project.shell_command('echo "$text" > "$TMPDIR/log.$RANDOM"\n' + array(NAMES) + LOOP)


def anchored_patterns(project):
    project.shell_command("text=${text##*&& }\n" + array(f"^{name} " for name in NAMES) + LOOP)


@pytest.mark.parametrize(
    ("build", "verdict"),
    [
        (a_pattern_a_file, "load-bearing"),
        (a_broad_rule_behind_each, "unmeasured/redundant"),
        (a_random_log_name, "load-bearing"),
        (anchored_patterns, "load-bearing"),
    ],
)
def test_few_trials(project, build, verdict):
    build(project)
    run = project.cases(flag=[f"cd src && {name} --now" for name in NAMES], ok=HARMLESS).ablate()
    assert {found for name, found in run.verdicts.items() if "spare" not in name} == {verdict}
    assert run.json["trials"] <= 8 * (len(NAMES) + len(HARMLESS))
