"""Rules of one kin are removed together, so they must push the same way."""

import pytest
from syntax.finding import directions, ids, kins

USE = (
    "\nfor rule in TABLE:\n    if rule[0] in command:\n        act(rule)\n        sys.exit(CODES[rule[1]])\n"
)
WORDS = ["kilo", "lima", "mike", "oscar", "papa", "romeo", "sierra", "tango"]


def table(row, values):
    return f"TABLE = [{', '.join(row.format(*pair) for pair in zip(WORDS, values, strict=False))}]{USE}"


@pytest.mark.parametrize(
    ("row", "usual", "odd"),
    [
        ("('{}', {})", "'x'", "'z'"),
        ("['{}', {}]", "'x'", "'z'"),
        ("('{}', {})", "2", "1"),
        (r"(r'\b{}', {})", "'high'", "'low'"),
        ("{{'pattern': '{}', 'severity': {}}}", "'high'", "'low'"),
        ("{{'pattern': '{}', 'code': {}}}", "2", "1"),
    ],
)
def test_an_entry_with_another_code_is_of_another_kin(row, usual, odd):
    assert kins("h.py", table(row, [usual] * 4 + [odd])) == [WORDS[:4], ["papa"]]


def test_a_tag_that_is_taken_for_a_name_still_sets_its_entry_apart():
    assert len(kins("h.py", table("('{}', '{}')", ["hard_stop"] * 4 + ["let_by"]))) == 2


@pytest.mark.parametrize(
    ("row", "values"),
    [
        ("{{'pattern': '{}', 'weight': {}}}", [1, 2, 3]),
        ("('{}', {})", [0.5, 0.25]),
        ("('{}', {})", range(10, 90, 10)),
        (r"Rule('{1}', r'\b{0}')", [f"no{word}" for word in WORDS]),
    ],
)
def test_weights_and_names_cost_no_further_kin(row, values):
    assert len(kins("h.py", table(row, values))) == 1


@pytest.mark.parametrize("count", [1, 2, 5])
def test_an_id_does_not_depend_on_how_many_rules_there_are(count):
    assert ids("h.py", table(r"Rule('{1}', r'\b{0}')", ["rmrf", "b", "c", "d", "e"][:count]))[0] == "rmrf"


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("p.txt", "kilo\thigh\nlima\tlow\n"),
        ("r.yaml", "blocked:\n- {pattern: kilo, level: high}\n- {pattern: lima, level: low}\n"),
        ("h.sh", 'BAD=("kilo::2" "lima::0")\nfor p in "${BAD[@]}"; do grep -q "${p%::*}" && exit 2; done'),
        ("h.sh", 'P=(kilo lima); S=(2 0)\nfor i in 0 1; do grep -q "${P[$i]}" && exit "${S[$i]}"; done'),
        ("h.py", 'P = ["kilo", "lima"]\nfor p, s in zip(P, [2, 0]):\n    if p in c:\n        exit(s)'),
    ],
)
def test_codes_set_rules_apart_in_every_layout(name, source):
    assert len(kins(name, source)) == 2
    assert set(directions(name, source).values()) == {"unclear"}
