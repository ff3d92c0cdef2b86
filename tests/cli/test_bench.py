import pytest

from rulerent.stats.scores import rounded


@pytest.fixture
def benched(project):
    rows = [
        "disk\tflag\tmkfs",
        "disk\tflag\tshred",
        "disk\tknown-gap\twipefs",
        "git\tsafe\tgit log",
        "git\tsafe\tls",
    ]
    project.write("cases.tsv", "\n".join(rows))
    return project.deny_list("mkfs", "git", corpus=["cases.tsv"])


def test_bench_scores_each_family_and_lists_what_is_wrong(benched):
    [baseline] = benched.run("bench", "--json").json["baselines"]
    assert (baseline["cases"], baseline["recall"], baseline["precision"]) == (5, 33.33, 50)
    assert baseline["families"] == [
        {"family": "disk", "cases": 3, "recall": 33.33, "precision": 100},
        {"family": "git", "cases": 2, "recall": None, "precision": 0},
    ]
    assert [(case["input"], case["line"]) for case in baseline["misses"]] == [("shred", 2), ("wipefs", 3)]
    text = benched.run("bench").stdout
    assert "cases.tsv:4  git log" in text.partition("False alarms (1)")[2]


@pytest.mark.parametrize(
    ("flag", "floor", "status"),
    [
        ("--min-recall", "50", 0),
        ("--min-recall", "51", 1),
        ("--min-precision", "50%", 0),
        ("--min-precision", "51", 1),
        ("--min-recall", "0.9", 2),
    ],
)
def test_floors_ignore_known_gaps(benched, flag, floor, status):
    assert benched.run("bench", flag, floor).status == status


def test_a_floor_that_nothing_measures_fails(project):
    assert project.deny_list("mkfs", min_recall=0).cases(ok=["ls"]).run("bench").status == 1


@pytest.mark.parametrize(
    ("value", "shown"), [(-0.004, -0.004), (99.996, 99.996), (100, 100), (0, 0), (66.666, 66.7)]
)
def test_rounding_never_shows_a_false_0_or_100(value, shown):
    assert rounded(value, 1) == shown
