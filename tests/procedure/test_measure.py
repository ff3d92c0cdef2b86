"""The procedure against examiners whose answers are fixed, so that each verdict is certain."""

from collections import Counter

import pytest

from rulerent.core.effect import Procedure
from rulerent.core.outcome import Judged, Unscored
from rulerent.experiments.prose.procedure import call_counts, measure

BLANK, DOWN = Unscored("indeterminate", "blank"), Unscored("model-error", "500")
RULES = list("abcdefgh")
both_ways = pytest.mark.parametrize("pack", [1, 4])


class Oracle:
    """`answer(probe, present)` gives a pass, a fail or a mark. The pile's heading is present as `#`."""

    def __init__(self, answer, cap=None):
        self.answer, self.cap = answer, cap
        self.stored, self.choices, self.batches = set(), {}, []

    def marks(self, trials, stage):
        self.batches.append(list(trials))
        return [self._marks(trial) for trial in trials]

    def _marks(self, trial):
        if trial not in self.stored and self.cap is not None and len(self.stored) >= self.cap:
            return None
        self.stored.add(trial)
        present = set() if trial.without is None else {"#", *RULES} - trial.without
        answers = [self.answer(probe, present) for probe in trial.probes]
        return tuple(answer if isinstance(answer, Unscored) else Judged(bool(answer)) for answer in answers)

    def remembered(self, name, value):
        return self.choices.setdefault(name, value) if value else self.choices.get(name, value)


def mixed(probe, present):
    return {
        "a": "a" in present,
        "b": "b" not in present,
        "c": True,
        "d": present & {"d", "e"},
        "e": present & {"d", "e"},
        "f": False,
        "g": "g" in present and "a" not in present,
    }[probe]


MIXED = {rule: [rule] for rule in "abcdefg"}


def run(oracle, probes_of=None, **settings):
    return measure(probes_of or {"a": ["a"]}, RULES, oracle, Procedure(**settings))


def words(effects):
    return {rule: effect.reason or effect.verdict.value for rule, effect in effects.items()}


@both_ways
def test_each_kind_of_rule_gets_its_verdict(pack):
    oracle = Oracle(mixed)
    effects = run(oracle, MIXED | {"h": []}, pack=pack)
    assert list(words(effects).values()) == [
        *("load-bearing", "broken", "model-default", "redundant", "redundant"),
        *("ignored", "ignored", "no-case"),
    ]
    assert [effects[rule].partners for rule in "de"] == [("e",), ("d",)]
    assert [effects[rule].conflicts for rule in "afg"] == [("g",), (), ("a",)]
    assert [effects[rule].probe_class for rule in "acd"] == [
        "pile-specific",
        "generic-overlap",
        "pile-specific",
    ]
    assert effects["a"].delta == -100
    assert effects["a"].interval[1] < 0 < effects["b"].interval[0]
    assert -20 <= effects["d"].interval[0] < 0 < effects["d"].interval[1] <= 20
    asked = [trial for batch in oracle.batches for trial in batch]
    assert len(asked) == len(set(asked)) <= call_counts(7, 8, Procedure(pack=pack))[1]


def test_no_pair_is_asked_beyond_the_first_chance_to_close():
    oracle = Oracle(mixed)
    effects = run(oracle, {"c": ["c"]})
    assert (effects["c"].pairs, effects["c"].no_pile.passed, len(oracle.batches)) == (20, 10, 4)
    assert run(Oracle(mixed))["a"].pairs == 7


@pytest.mark.parametrize(
    ("carriers", "partners", "note"),
    [
        ("ach", ("c", "h"), "works without its partners"),
        ("ab", ("b",), "works without its partners"),
        ("f", ("f",), "fails without its partners"),
        ("a#", (), "a heading or other text"),
        ("ac#", (), "a heading or other text"),
    ],
)
def test_partners_are_the_rules_that_carry_it(carriers, partners, note):
    effect = run(Oracle(lambda probe, present: present & set(carriers)))["a"]
    assert (effect.reason, effect.partners) == ("redundant", partners)
    assert note in effect.note


@pytest.mark.parametrize("carriers", ["a", "ab"])
@pytest.mark.parametrize("count", [5, 10, 25])
def test_one_probe_that_needs_the_pile_prevents_a_cut(count, carriers):
    probes = [f"p{number:02}" for number in range(count)]
    for seed in range(5):
        oracle = Oracle(lambda probe, present: probe != probes[-1] or present & set(carriers))
        assert run(oracle, {"a": probes}, seed=seed)["a"].reason in ("undecided", None)


@both_ways
@pytest.mark.parametrize(("mark", "reason"), [(BLANK, "indeterminate"), (DOWN, "model-error")])
def test_a_removal_that_spoils_replies_is_inconclusive_at_once(mark, reason, pack):
    effect = run(Oracle(lambda probe, present: "a" in present or mark), pack=pack)["a"]
    assert (effect.verdict, effect.reason, effect.delta) == ("inconclusive", reason, None)
    assert effect.without_rule.unscored == 7


def test_a_spoilt_rule_does_not_lower_the_bar_for_others():
    def pairs_of_a(share_blank):
        seen = Counter()

        def answer(probe, present):
            seen[probe, probe in present] += 1
            return BLANK if probe != "a" and share_blank(seen[probe, probe in present]) else probe in present

        effects = run(Oracle(answer), {rule: [rule] for rule in RULES})
        assert effects["b"].verdict == "inconclusive"
        return effects["a"].pairs

    assert pairs_of_a(lambda turn: turn % 3 == 1) == pairs_of_a(lambda turn: True) == 11


def test_unscored_follow_ups_give_no_verdict_and_no_partner():
    assert run(Oracle(lambda probe, present: bool(present) or BLANK))["a"].verdict == "inconclusive"

    def answer(probe, present):
        return BLANK if 0 < len(present) < len(RULES) else bool(present)

    effect = run(Oracle(answer))["a"]
    assert (effect.reason, effect.partners) == ("redundant", ())
    assert "could not tell" in effect.note


@both_ways
def test_a_cap_anywhere_gives_undecided_and_the_run_resumes(pack):
    whole = Oracle(mixed)
    expected = run(whole, MIXED, pack=pack)
    total = len(whole.stored)
    for cap in [*range(0, total, 37), *range(total - 90, total, 11)]:
        oracle = Oracle(mixed, cap)
        for rule, effect in run(oracle, MIXED, pack=pack).items():
            found = expected[rule]
            assert effect.reason == "undecided" or (effect.verdict, effect.reason, effect.partners) == (
                found.verdict,
                found.reason,
                found.partners,
            )
            assert effect.with_rule.asked == effect.without_rule.asked
        oracle.cap = None
        assert run(oracle, MIXED, pack=pack) == expected
        assert oracle.stored == whole.stored


@both_ways
def test_one_rule_alone_needs_only_stored_trials(pack):
    oracle = Oracle(mixed)
    expected = words(run(oracle, MIXED, pack=pack))
    oracle.cap = 0
    assert {rule: words(run(oracle, {rule: [rule]}, pack=pack))[rule] for rule in MIXED} == expected


@both_ways
def test_a_stored_rule_goes_on_while_others_are_capped(pack):
    oracle = Oracle(mixed)
    run(oracle, {"d": ["d"]}, pack=pack)
    oracle.cap = 0
    assert words(run(oracle, MIXED, pack=pack)) == dict.fromkeys(MIXED, "undecided") | {"d": "redundant"}


@both_ways
def test_a_changed_predicate_meets_the_stored_trials(pack):
    oracle = Oracle(mixed)
    expected = words(run(oracle, MIXED, pack=pack))
    oracle.cap, oracle.answer = (
        0,
        lambda probe, present: probe in present if probe == "f" else mixed(probe, present),
    )
    assert words(run(oracle, MIXED, pack=pack)) == expected | {"f": "load-bearing"}


def test_packed_rules_that_share_a_probe_are_kept_apart():
    oracle = Oracle(lambda probe, present: present & set("abcde"))
    effects = run(oracle, {rule: ["shared"] for rule in "abcde"}, pack=10)
    assert all(trial.probes == ("shared",) for trial in oracle.stored)
    assert effects["a"].partners == ("b", "c", "d", "e")


def test_few_packed_rules_still_make_three_groups():
    oracle = Oracle(lambda probe, present: probe in present)
    run(oracle, {rule: [rule] for rule in "abcd"}, pack=10)
    assert sorted(len(trial.without) for trial in oracle.batches[0][:6]) == [0, 0, 0, 1, 1, 2]


@pytest.mark.parametrize("partner", [True, False])
def test_rules_that_always_go_together_get_no_verdict_from_it(partner):
    """Dropped together, a redundant pair looks load-bearing, and a masked rule looks idle."""

    class Together(Oracle):
        def remembered(self, name, value):
            return [["a", "a", "b", "b"]]

    def answer(probe, present):
        return present & {"a", "b"} if partner else "a" in present or "b" not in present

    effect = run(Together(answer), pack=2)["a"]
    assert (effect.reason, effect.interval) == ("undecided", (-100, 100))
