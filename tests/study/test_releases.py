"""What a later release owes to a study that is registered today."""

import json
import shutil
from itertools import product
from pathlib import Path

import pytest
from study_scores import Report, markdown, score

from rulerent.core.outcome import Judged
from rulerent.core.reply import Reply
from rulerent.corpus.probes import judge, parse_probes, split_numbered
from rulerent.experiments.study import registration
from rulerent.experiments.study.files import hash_of
from rulerent.experiments.study.lock import SCORER
from rulerent.experiments.study.scoring import result
from rulerent.stats.decision import Criterion, decide
from rulerent.stats.grid import grid_of
from rulerent.syntax.toml_tables import TomlFile

FIRST = Path(__file__).parent / "first-format"
"""Registered, run and amended by the first release. It is never written anew."""
PINNED = {
    1: {
        "split": "0643566436dd",
        "judged": "d0be675ad7b8",
        "decided": "f5fe3d8f7fd7",
        "scored": "73ee5a3a1358",
    }
}
"""If one no longer matches, raise `lock.SCORER` and add a line. A released line is never edited."""

ASKS = ["How do I add lodash?", "Which port?", "Tabs or spaces?"]
LABELS = ["{}. ", "{}) ", "Answer {}: ", "**Answer {}:** ", "### {}\n", "> {}. ", "| {} | ", "{}. Answer N: "]
ORDERS = [(1, 2, 3), (1, 3), (2, 1, 3), (1, 2, 2, 3), (0, 1, 2), (1, 2, 3, 4), (1,)]
BODIES = ["pnpm add", "", "Do:\n1. one\n2. two", "```\n2. x\n```", "Which port? 80", "One.\n\nTwo."]
FRAMES = ["{}", "Steps:\n{}\n---\nBye.", "{}\n\nHope this helps!", "```\n{}\n```"]
TEXTS = [
    "pnpm add",
    "PNPM ADD x",
    "`pnpm add`",
    "Run\npnpm\u00a0add\n",
    " ",
    "...",
    "<think>pnpm add</think>no",
]


@pytest.fixture
def first(lab):
    shutil.copytree(FIRST, lab.folder)
    return lab


def splits():
    for label, order, body, frame in product(LABELS, ORDERS, BODIES, FRAMES):
        text = frame.format("\n".join(label.format(n) + (body if n == 1 else f"text {n}") for n in order))
        answers = split_numbered(Reply(text, cut_off=frame == "{}"), ASKS)
        yield [each and [each.text, each.cut_off] for each in answers]


def marks():
    kinds = ("contains", "regex", "line", "starts_with", "ends_with", "equals")
    tests = [{kind: "pnpm add"} for kind in kinds]
    tests += [{"not": tests[0]}, {"any": tests[2:4]}, {"all": tests[3:5]}]
    tables = [{"id": f"p{n}", "rule": "r", "ask": "a", "pass_if": test} for n, test in enumerate(tests)]
    probes = parse_probes(TomlFile("", "", {"probe": tables}, ""))
    for probe, text, cut_off in product(probes, TEXTS, (False, True)):
        mark = judge(probe, Reply(text, cut_off))
        yield mark.passed if isinstance(mark, Judged) else None


def calls():
    def grid(rounds, probes, rate, lost):
        """By hash, since numpy's generators may change."""
        draws = [int(hash_of([rounds, rate, place])[:4], 16) % 100 for place in range(rounds * probes)]
        passes = [None if each % 10 < lost else each < rate for each in draws]
        return grid_of([passes]).reshape(rounds, probes)

    designs = product(("spread", "interval"), (True, False), (2, 3, 20), (1, 4, 5, 10))
    for (rule, packed, rounds, probes), rate, lost in product(designs, (5, 50, 90), (0, 1, 2)):
        grids = grid(rounds, probes, 95, 0), grid(rounds, probes, rate, lost)
        call = decide(Criterion(rule, 0.05, 3, packed), *grids)
        ends = (call.contrast.low, call.contrast.high) if call and call.contrast else ()
        yield call and [call.sign, call.noise, *(round(1e4 * end) for end in ends)]


def scores(report):
    for scoring in map(Report, (*report["earlier"], report)):
        yield [scoring.verdict(each["name"]) for each in scoring["hypotheses"]]
        for probe in (*scoring["probes"], *scoring["canaries"]):
            yield [[cell["passed"], cell["failed"]] for cell in probe["cells"].values()]
        yield [len(scoring["borderline"]), [each["class_contradicted_by"] for each in scoring["probes"]]]


def test_the_scorer_does_not_change_under_its_number(first):
    found = {"split": splits(), "judged": marks(), "decided": calls(), "scored": scores(score(first))}
    assert {name: hash_of(list(values))[:12] for name, values in found.items()} == PINNED[SCORER]


def test_a_study_of_the_first_release_is_scored_amended_and_run_on(first):
    report = score(first)
    assert (report["complete"], report["replies"], len(report["earlier"])) == (True, 24, 1)
    assert report.verdict("H1") == "supported"
    assert first.set(rounds=7).amend().replies_kept == 24
    assert first.run().new == 4
    assert score(first)["complete"]


def test_a_later_scorer_blocks_nothing_and_is_told_of(first, monkeypatch):
    for module in (result, registration):
        monkeypatch.setattr(module, "SCORER", 99)
    assert first.run().complete
    assert "The registration locked version 1 of the scorer" in " ".join(score(first)["warnings"])
    assert "this report is by version 99" in markdown(first)
    assert [change.key for change in first.amend().stamp.changes] == ["(rulerent's scorer)"]


def test_a_line_of_the_index_outlives_a_key_that_it_lacks(lab):
    lab.new().set(rounds=2).register().run(max_calls=1)
    index = lab.folder / "replies/index.jsonl"
    line = {key: value for key, value in json.loads(index.read_text()).items() if key != "chain"}
    line["usage"] = {"input": 1}
    written = json.dumps(line | {"chain": hash_of([lab.locking.stamp.hash, line])[:20]})
    index.write_text(written)
    assert lab.run().complete
    assert index.read_text().startswith(f"{written}\n")
