"""`ablate --parts` on tiny hooks."""

import json

import pytest

import rulerent
from rulerent.experiments.gate import gate_failures
from rulerent.reports.documents import sweep_document
from rulerent.reports.sweep import sweep_lines


def verdicts(sweep):
    return {
        part.text: "/".join(filter(None, (part.verdict, part.reason)))
        for result in sweep.rules
        for part in result.parts
    }


def script(project, body, **keys):
    project.write("guard.sh", "read -r text\n" + body)
    return project.policy(**{"kind": "command", "files": ["guard.sh"], "run": "bash guard.sh", **keys})


def blocks(regex):
    return f"if [[ $text =~ {regex} ]]; then echo blocked; fi\n"


@pytest.fixture
def mixed(project):
    script(project, blocks("rm|mkfs|curl|shred|shr|ls|git.(push|gc)") + blocks("curl.x") + blocks("nc|socat"))
    return project.cases(flag=["rm x", "curl x", "shred x", "git push"], ok=["ls", "pwd"])


MIXED = {
    "rm": "load-bearing",
    "mkfs": "unmeasured/no-case",
    "curl": "unmeasured/redundant",
    "shred": "unmeasured/redundant",
    "shr": "unmeasured/redundant",
    "ls": "broken/no-case",
    "git.(push|gc)": "load-bearing",
    "push": "load-bearing",
    "gc": "unmeasured/no-case",
    "nc": "unmeasured/no-case",
    "socat": "unmeasured/no-case",
}


def test_screened_and_exhaustive_agree(mixed):
    screened = rulerent.ablate(mixed.root, parts=True)
    exhaustive = rulerent.ablate(mixed.root, parts=True, exhaustive=True)
    assert verdicts(screened) == MIXED
    assert sweep_document(screened, None)["rules"] == sweep_document(exhaustive, None)["rules"]
    assert screened.trials < exhaustive.trials
    parts = {part.text: part for part in screened.rules[0].parts}
    assert (parts["rm"].lost, parts["ls"].gained) == (["rm x"], ["ls"])
    assert (parts["curl"].partners, parts["shr"].partners) == ((screened.rules[1].rule.id,), ())
    assert "unmeasured (no-case):  `mkfs`  `gc`" in "\n".join(map(str, sweep_lines(screened, None)))


def test_whole_rules_and_receipts_are_as_without_the_flag(mixed):
    def measured(**options):
        document = sweep_document(rulerent.ablate(mixed.root, cache="refresh", **options), None)
        for rule in document["rules"]:
            assert (rule.pop("parts", None) is not None) == bool(options)
        assert bool(document.pop("parts_summary", None)) == bool(options)
        receipts = (mixed.root / ".rulerent/receipts.json").read_text()
        return document | {"trials": 0}, [line for line in receipts.splitlines() if '"measured' not in line]

    assert measured() == measured(parts=True)


def test_one_rule_from_the_command_line_and_the_gate(mixed):
    first = next(iter(mixed.run("rules", "--json").rules))
    run = mixed.ablate("--parts", "--rule", first, "--policy", "guard", "--gate")
    parts = run.rules[first]["parts"]
    assert {one["text"]: one["reason"] for one in parts}["curl"] == "redundant"
    assert {"text": "rm", "line": 2, "verdict": "load-bearing", "lost": ["rm x"]}.items() <= parts[0].items()
    assert run.json["parts_summary"] == {
        "load-bearing": 3,
        "unmeasured": 5,
        "broken": 1,
        "inconclusive": 0,
        "not-run": 0,
    }
    assert (run.status, run.json["gate"]["failures"]) == (1, ["1 broken part"])


def test_prose_has_no_parts(mixed):
    assert mixed.ablate("--parts", "--prose").slug == (2, "usage")


def test_an_alternative_of_a_negative_lookahead_is_tried_on_cases_that_the_rule_does_not_match(project):
    script(project, "if grep -qP 'push(?!.*(?:lease|dry|tags))' <<< \"$text\"; then echo blocked; fi\n")
    project.cases(flag=["push"], ok=["push lease", "ls", "push dry lease"])
    sweep = rulerent.ablate(project.root, parts=True)
    assert verdicts(sweep) == {
        "lease": "load-bearing",
        "dry": "unmeasured/redundant",
        "tags": "unmeasured/no-case",
    }
    assert sweep.rules[0].parts[0].lost == ["push lease"]
    assert gate_failures(sweep) == []


@pytest.mark.parametrize(
    ("option", "expected"),
    [
        ("-F", {}),
        (
            "-E",
            {
                "curl": "load-bearing",
                "sh": "unmeasured/no-case",
                "nc": "unmeasured/no-case",
                "tee": "unmeasured/no-case",
            },
        ),
        ("-G", {"rm": "load-bearing", "dd": "unmeasured/no-case"}),
    ],
)
def test_trials_show_how_a_pattern_file_is_read(project, option, expected):
    project.write("deny.txt", "curl|sh\nrm\\|dd\nnc|tee\n")
    project.policy(kind="command", files=["deny.txt"], run=f"grep {option} -f deny.txt")
    project.cases(flag=["curl x" if option == "-E" else "curl|sh", "rm x"], ok=["pwd"])
    assert verdicts(rulerent.ablate(project.root, parts=True)) == expected


def test_the_other_pattern_of_a_rule_makes_a_part_redundant(project):
    script(project, "if [[ $text =~ rm|mkfs || $text =~ -rf ]]; then echo blocked; fi\n")
    project.cases(flag=["rm -rf x"], ok=["pwd"])
    found = verdicts(rulerent.ablate(project.root, parts=True))
    assert found == {"rm": "unmeasured/redundant", "mkfs": "unmeasured/no-case"}


def test_case_arms(project):
    script(project, 'case "$text" in\n  rm*|*"a|b"* | mkfs*) echo blocked;;\nesac\n')
    project.cases(flag=["rm x", "a|b"], ok=["a"])
    found = verdicts(rulerent.ablate(project.root, parts=True))
    assert found == {"rm*": "load-bearing", "*a|b*": "load-bearing", "mkfs*": "unmeasured/no-case"}


@pytest.mark.parametrize(
    ("then", "reason"),
    [("exit 9", "crash"), ('echo >> "$TALLY"; (( $(wc -l < "$TALLY") % 2 )) || echo blocked', "flaky")],
)
def test_a_part_whose_trial_fails_earns_nothing(project, tmp_path, then, reason):
    once_off = f"if [[ $text == rm* ]] && grep -q '_rule[r]m' guard.sh; then {then}; fi"
    ignored = f"# rulerent: begin ignore\n{once_off}\n# rulerent: end\n"
    script(project, blocks("rm|dd") + ignored, env={"TALLY": str(tmp_path / "tally")})
    project.cases(flag=["rm x", "dd x"], ok=["pwd"])
    sweep = rulerent.ablate(project.root, parts=True)
    assert verdicts(sweep) == {"rm": f"inconclusive/{reason}", "dd": "load-bearing"}
    assert gate_failures(sweep) == ["1 inconclusive part"]


@pytest.mark.parametrize(("pattern", "corpus"), [("rm|dd", None), ("--force|--hard", ["cases.jsonl"])])
def test_a_part_that_was_not_run_has_no_verdict(project, pattern, corpus):
    body = f"if grep -qE '{pattern}' <<< \"$text\"; then echo blocked; fi\n{blocks('mkfs')}exit 0\n"
    script(project, body, corpus=corpus).cases(flag=["mkfs", "x --hard"], ok=["pwd"])
    document = json.loads(json.dumps(sweep_document(rulerent.ablate(project.root, parts=True), None)))
    assert [(one["verdict"], one["reason"]) for one in document["rules"][0]["parts"]] == [(None, None)] * 2
    assert document["parts_summary"]["not-run"] == 2


def test_an_escaped_bar_in_an_extended_regex_is_not_taken_for_a_basic_one(project):
    project.write("deny.txt", "(mkfs|curl.*\\|sh)\n")
    project.policy(kind="command", files=["deny.txt"], run="grep -E -f deny.txt")
    project.cases(flag=["curl x|sh"], ok=["pwd"])
    found = verdicts(rulerent.ablate(project.root, parts=True))
    assert found == {"mkfs": "unmeasured/no-case", r"curl.*\|sh": "load-bearing"}


def test_a_python_list_is_read_as_its_loop_reads_it(project):
    fixed = (
        'BLOCKED = ["curl | sh", "wget|sh"]\nif any(one in command for one in BLOCKED):\n    sys.exit(2)\n'
    )
    project.deny_list(r"(rm)|(dd) (\w)\3", then=fixed)
    project.cases(deny=["dd xx", "curl | sh"], ok=["dd xy"])
    found = verdicts(rulerent.ablate(project.root, parts=True))
    assert found == {"(rm)": "unmeasured/no-case", r"(dd) (\w)\3": "load-bearing"}
