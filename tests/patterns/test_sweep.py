"""The matrix says what removal does: under `--exhaustive`, and with a real program reading the list."""

import os
import random
import sys
from importlib.util import find_spec

import pytest
from in_process import InProcess

from rulerent.experiments.assignment import assignments_of
from rulerent.experiments.matrix.near import near_rules
from rulerent.policies.patterns import filling, prefilter
from rulerent.project.project import Project

needs_re2 = pytest.mark.skipif(not find_spec("re2"), reason="needs the extra `fast`")
SEEDS = int(os.environ.get("RULERENT_EXAMPLES", "100")) // 10
WORDS = ["wipe", "disk", "curl", "sudo", "safe", "dry"]
PROGRAMS = {
    "python": (
        "guard.py",
        "python3 -S guard.py",
        "import re, sys\ntext = sys.stdin.read()\n"
        "hit = lambda name: any(re.search(one, text) for one in open(name).read().splitlines())\n"
        "print('no' if hit('deny.txt') and not hit('allow.txt') else '')\n",
    ),
    "posix": (
        "guard.sh",
        "LC_ALL=C.UTF-8 sh guard.sh",
        'text=$(cat)\nhit() { printf %s "$text" | grep -qE -f "$1"; }\n'
        "hit deny.txt && ! hit allow.txt && echo no\nexit 0\n",
    ),
}


def listed(project, deny, allow=(), **keys):
    files = {"deny.txt": deny, "allow.txt": allow}
    for name, lines in files.items():
        (project.root / name).write_text("".join(f"{line}\n" for line in lines))
    own = {"kind": "patterns", "named": False, "allow": ["allow.txt"] if allow else None}
    return project.policy(files=list(files), **(keys if "run" in keys else own | keys))


def generated(project, seed, rules, cases, **keys):
    chance = random.Random(seed)
    shapes = ["{}", "^{}", "{}$", "{}.*{}", "({}|{})", "{} +{}", "[a-z]+ {}"]
    made = [chance.choice(shapes).format(*chance.sample(WORDS, 2)) for _ in range(rules)]
    texts = {chance.choice("  \n").join(chance.sample(WORDS, chance.randint(1, 3))) for _ in range(cases)}
    labels = {"flag": [], "ok": [], "ask": []}
    for text in sorted(texts):
        labels[chance.choice(["flag", "flag", "ok", "ok", "ask"])].append(text)
    return listed(project, made[2:], made[:2], **keys).cases(**labels)


def table(run, keys=("verdict", "reason", "partners", "lost", "gained", "delta", "precision_delta")):
    return [[rule[key] for key in keys] for rule in run.rules.values()], run.json["baselines"]


@pytest.mark.parametrize("dialect", ["python", pytest.param("re2", marks=needs_re2), "posix"])
def test_the_prefilter_changes_no_verdict(tmp_path, project, monkeypatch, dialect):
    monkeypatch.setattr(filling, "BLOCK", 100)
    monkeypatch.setattr(prefilter, "WORTH_SIFTING", 5)
    for seed in range(SEEDS // 3):
        one = generated(InProcess(tmp_path / str(seed)), seed, 9, 30, dialect=dialect)
        fast, plain = one.ablate("--no-cache"), one.ablate("--exhaustive", "--no-cache")
        assert table(fast) == table(plain)
        assert 0 < fast.json["trials"] < plain.json["trials"]


@pytest.mark.parametrize("dialect", PROGRAMS)
def test_a_real_program_that_reads_the_list_gets_the_same_verdicts(tmp_path, project, dialect):
    name, run, source = PROGRAMS[dialect]
    for seed in range(2, 2 + SEEDS // 10):
        ours = generated(InProcess(tmp_path / f"a{seed}"), seed, 6, 9, dialect=dialect)
        real = generated(InProcess(tmp_path / f"b{seed}"), seed, 6, 9, kind="command", run=run)
        real.write(name, source)
        assert table(ours.ablate()) == table(real.ablate("--exhaustive"))


def test_each_verdict(project):
    listed(project, ["wipe", "curl", "cur.", "noisy", "idle", "(open"], ["dry", "dr.", "safe"])
    run = project.cases(flag=["wipe", "curl"], ok=["noisy", "wipe dry", "curl safe"]).ablate()
    assert run.verdicts == {
        "wipe": "load-bearing",
        "curl": "unmeasured/redundant",
        "cur": "unmeasured/redundant",
        "noisy": "broken/no-case",
        "idle": "unmeasured/no-case",
        "open": "unmeasured/dead",
        "dry": "unmeasured/redundant",
        "dr": "unmeasured/redundant",
        "safe": "load-bearing",
    }
    assert (run.rules["curl"]["partners"], run.rules["dr"]["partners"]) == (["cur"], ["dry"])
    assert "refuses 1 pattern" in run.stderr
    assert project.ablate("--rule", "curl").verdicts == {"curl": "unmeasured/redundant"}
    assert project.run("bench", "--json").json["baselines"] == run.json["baselines"]


@pytest.mark.parametrize(("key", "verdict"), [("exclude", "unmeasured/redundant"), ("skip", "load-bearing")])
def test_an_excluded_rule_acts_and_a_skipped_one_does_not(project, key, verdict):
    listed(project, ["wipe", "wip"], **{key: ["wip"]})
    assert project.cases(flag=["wipe"]).ablate().verdicts == {"wipe": verdict}


@pytest.mark.parametrize("dialect", ["python", pytest.param("re2", marks=needs_re2), "posix"])
def test_case_placeholders_and_lines(project, dialect):
    listed(project, ["akia[a-z0-9]{16}", "^élan", "one[^x]two"], dialect=dialect, ignore_case=True)
    run = project.cases(flag=["@AWS_ACCESS_KEY_ID@", {"text": "x\nÉLAN"}, "one\ntwo"]).ablate()
    by_line = dialect == "posix"
    assert [bool(rule["lost"]) for rule in run.rules.values()] == [True, by_line, not by_line]


@needs_re2
def test_re2_refuses_look_around(project):
    run = listed(project, ["wipe(?! -n)", "wipe"], dialect="re2").cases(flag=["wipe"]).ablate()
    assert run.verdicts == {"wipe-n": "unmeasured/dead", "wipe": "load-bearing"}


def test_re2_without_the_extra_gives_the_install_command(project, monkeypatch):
    monkeypatch.setitem(sys.modules, "re2", None)
    run = listed(project, ["wipe"], dialect="re2").cases(flag=["wipe"]).ablate()
    assert run.slug == (2, "missing-extra")
    assert "'google-re2>=" in run.stderr


@pytest.mark.parametrize(
    ("dialect", "ending"),
    [
        *(("python", one) for one in ("[[:space:]]", "[^[:alpha:]]", "[a&&b]")),
        *(("posix", one) for one in (r"\d", r"\s", r"\>", "(?:x)", "x+?", "x{,2}", "(x|)", r"(x)\1")),
    ],
)
def test_a_doubtful_pattern_decides_nothing_for_itself_or_for_others(project, dialect, ending):
    listed(project, ["disk", "curl"], [f"safe{ending}"], dialect=dialect)
    run = project.cases(flag=["curl"], ok=["disk safex 1"]).ablate()
    assert list(run.verdicts.values()) == [
        "inconclusive/indeterminate",
        "load-bearing",
        "inconclusive/no-parse",
    ]
    assert [case["id"] for case in run.json["baselines"][0]["left_out"]] == ["disk safex 1"]


def test_posix_says_nothing_of_a_text_with_a_nul(project):
    run = listed(project, ["wipe", "disk"], dialect="posix").cases(flag=["wipe", "a\0disk"]).ablate()
    assert run.verdicts == {"wipe": "load-bearing", "disk": "inconclusive/indeterminate"}


def test_the_rules_near_a_case_are_known_without_a_sweep(project):
    listed(project, ["wipe", '"file_path": "/etc', "[[:space:]]disk", "idle", "all"])
    read = {"tool_name": "Read", "tool_input": {"file_path": "/etc/hosts"}}
    project.cases(flag=["wipe all", read, "a disk", "WIPE", "all"])
    [now] = assignments_of(Project(project.root))
    near = near_rules(now.policy, now.policy.rules[:4], now.cases, now.placeholders)
    lines = {case.line: [rule.line for rule in rules] for case, rules in near.items()}
    assert lines == {1: [1], 2: [2], 3: [3]}


def test_a_doubt_of_the_engine_holds_in_every_block(project, monkeypatch):
    monkeypatch.setattr(filling, "BLOCK", 1)
    monkeypatch.setattr(prefilter, "WORTH_SIFTING", 0)
    listed(project, ["wipe [a&&b]{5}", "sudo"]).cases(flag=["sudo", "wipe it", "sudo ls"])
    assert table(project.ablate()) == table(project.ablate("--exhaustive"))
    assert len(project.ablate().json["baselines"][0]["left_out"]) == 1
