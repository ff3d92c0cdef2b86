"""Generated rule sets on the scripted engine, in this process. Groups must show what single removals do."""

import json
import os
import random

import pytest
from scanner_engine import reported

from rulerent.core.outcome import Decision, Scored, Unscored
from rulerent.experiments.assignment import assignments_of
from rulerent.experiments.scanner.codes import separating_runs
from rulerent.experiments.scanner.observe import observe
from rulerent.experiments.trials import open_trials
from rulerent.experiments.verdicts import judge
from rulerent.policies.policy import contents_of
from rulerent.project.project import Project

SEEDS = range(int(os.environ.get("RULERENT_EXAMPLES", 4)))


class Scripted:
    runs_program = True

    def __init__(self, rules, flips):
        self.rules, self.flips = rules, flips

    def runs_for(self, cases, variant):
        return 1

    def run_batch(self, cases, variant):
        if variant.sabotaged:
            return [Unscored("crash", "spoiled")] * len(cases)
        config = json.loads(contents_of(self.rules, variant)["rules.json"])
        return [self.outcome(reported(config, case.input), case) for case in cases]

    def outcome(self, names, case):
        if names is None:
            return Unscored("crash", "refused")
        if "coin" in case.input and self.flips.random() < 0.5:
            names = []
        return Scored(Decision.DENY if names else Decision.NOTHING, marks=frozenset(names))


def set_up(project, config, flag, ok):
    project.write("rules.json", json.dumps(config, indent=1))
    only = ["rules", "allowlist"] if config.get("allowlist") else ["rules"]
    project.policy(kind="scanner", files=["rules.json"], run="scan {cases}", only=only)
    project.cases(flag=flag, ok=ok)


def sweep(project, flips=None, **options):
    opened = Project(project.root)
    [assignment] = assignments_of(opened, **options)
    make = lambda rules, *_: Scripted(rules, flips)  # noqa: E731
    with open_trials(opened, [assignment.policy], 1, None, make=make) as [trials]:
        seen = observe(trials, assignment)
    table = {
        one.rule.id: (one.verdict, one.reason, one.partners, [move.case.id for move in one.moves])
        for one in judge(assignment, seen)
    }
    return table, trials.engine_runs, seen


def generated(seed, traps):
    chance = random.Random(seed)
    words = [f"w{number}" for number in range(chance.choice([3, 12, 40]))]

    def some(most):
        return chance.sample(words, chance.randint(1, min(most, len(words))))

    rules = [{"id": f"r-{word}", "regex": word} for word in words if chance.random() < 0.85]
    for role in ("plain", "fallback", "last-resort"):
        rules += [
            {"id": f"{role}{number}", "regex": "|".join(some(chance.choice([2, 20]))), "role": role}
            for number in range(chance.randint(1, 3))
        ]
    config = {"rules": rules, "allowlist": [f"safe{number}" for number in range(chance.choice([0, 3, 12]))]}
    if "inherited" in traps:
        config["inherited"] = [{"id": name, "regex": "|".join(some(3))} for name in ("own", rules[0]["id"])]
    if "helper" in traps:
        rules[0]["need"] = "helper"
        rules.append({"id": "helper", "regex": "|".join(words[:2]), "role": "helper"})
    if "muffler" in traps:
        rules.append({"id": "muffler", "regex": "|".join(some(2)), "role": "muffler"})
    if "vital" in traps:
        config["wants_vital"] = True
        rules.append({"id": "vital", "regex": words[-1], "role": "vital"})
    chance.shuffle(rules)

    def excused(word):
        return "+".join(
            [word, *chance.sample(config["allowlist"], min(chance.randint(0, 2), len(config["allowlist"])))]
        )

    flag = {word for word in words if chance.random() < 0.7} | {" ".join(some(3)) for _ in range(4)}
    ok = {" ".join(map(excused, some(2))) for _ in range(5)} | {"harmless"}
    return config, sorted(flag), sorted(ok - flag)


def without(config, name):
    rules = [rule for rule in config["rules"] if rule["id"] != name]
    return config | {"rules": rules, "allowlist": [one for one in config["allowlist"] if one != name]}


@pytest.mark.parametrize("trap", ["none", "inherited", "helper", "muffler", "vital"])
@pytest.mark.parametrize("seed", SEEDS)
def test_groups_give_the_verdicts_of_single_removals(project, seed, trap):
    config, flag, ok = generated(f"{trap}{seed}", trap)
    set_up(project, config, flag, ok)
    table, _, seen = sweep(project)
    assert table == sweep(project, exhaustive=True)[0]
    for name, (verdict, _, _, moved) in table.items():
        after = {text: reported(without(config, name), text) for text in (*flag, *ok)}
        if None in after.values():
            assert verdict == "inconclusive"
        else:
            assert moved == [text for text in after if bool(after[text]) != bool(reported(config, text))]
    if trap in ("none", "inherited"):
        assert not seen.warnings
    name = random.Random(seed).choice(sorted(table))
    assert sweep(project, rule=name)[0] == {name: table[name]}


@pytest.mark.parametrize("seed", SEEDS)
def test_every_rule_that_matches_a_shared_case_is_found_however_deep_it_hides(project, seed):
    config, flag, ok = generated(seed, ())
    set_up(project, config, flag, ok)
    found = {one.case.id: {rule.id for rule in one.cut} for one in sweep(project)[2].overlaps}
    for text in flag:
        matching = {
            rule["id"] for rule in config["rules"] if set(text.split()) & set(rule["regex"].split("|"))
        }
        assert found.get(text) == (matching if len(matching) > 1 else None)


@pytest.mark.parametrize("behind", [0, 33, 100])
def test_a_hundred_rules_with_cases_of_their_own_take_twenty_runs_at_most(project, behind):
    words = [f"w{number}" for number in range(100)]
    rules = [{"id": f"r-{word}", "regex": word} for word in words]
    rules.append({"id": "wide", "regex": "|".join(["any", *words[:behind]]), "role": "fallback"})
    set_up(project, {"rules": rules}, [*words, "any"], ["harmless"])
    table, runs, _ = sweep(project)
    assert [table[f"r-{word}"][1] for word in words] == ["redundant"] * behind + [None] * (100 - behind)
    assert runs <= 20


def test_a_rule_that_silences_another_is_found_without_removing_every_rule(project):
    words = [f"w{number}" for number in range(100)]
    rules = [{"id": word, "regex": word} for word in words]
    set_up(
        project, {"rules": [*rules, {"id": "hush", "regex": "hush", "role": "muffler"}]}, words, ["w7 hush"]
    )
    table, runs, seen = sweep(project)
    assert table["hush"] == ("load-bearing", None, (), ["w7 hush"])
    assert runs < 40 and not seen.warnings


@pytest.mark.parametrize("seed", range(4))
def test_a_case_that_flips_earns_no_rule_a_verdict(project, seed):
    words = [f"w{number}" for number in range(20)]
    rules = [{"id": word, "regex": word} for word in (*words, "coin")]
    set_up(project, {"rules": rules}, [*words, "coin"], [])
    table, _, seen = sweep(project, random.Random(seed))
    assert [(case.id, why.reason) for case, why in seen.baseline.left_out] in (
        [("coin", "flaky")],
        [("coin", "indeterminate")],
    )
    assert table.pop("coin")[0] == "inconclusive"
    assert all(moved == [name] for name, (_, _, _, moved) in table.items())


@pytest.mark.parametrize("size", [1, 2, 7, 126, 127])
def test_each_item_is_once_gone_while_any_other_stays(size):
    runs = list(map(set, separating_runs(range(size))))
    for item in range(size):
        assert set.intersection(*(run for run in runs if item in run)) == {item}
