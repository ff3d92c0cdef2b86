"""A generated case is no evidence until its mark is gone."""

import json

import pytest

from rulerent.corpus.generated import MARK
from rulerent.corpus.load import load_corpus
from rulerent.corpus.placeholders import Placeholders

ROWS = [{"input": "ls", "label": "pass"}, {"input": "rm", "label": "deny", "generated": MARK}]


def load(project, name, content):
    project.write(name, content)
    return load_corpus(project.root, [name], Placeholders())


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("c.jsonl", "\n".join(map(json.dumps, ROWS))),
        ("c.yaml", f"- {{input: ls, label: pass}}\n- {{input: rm, label: deny, generated: {MARK}}}"),
        ("c.csv", f"input,label,Generated\nls,pass,\nrm,deny,{MARK}"),
    ],
)
def test_a_marked_case_is_left_out_with_a_warning(project, name, content):
    corpus = load(project, name, content)
    assert [case.input for case in corpus.cases] == ["ls"]
    (warning,) = corpus.warnings
    assert 'delete its "generated" key' in warning


@pytest.mark.parametrize("value", [True, False, "2026-01-01", "by a script", None])
def test_a_corpus_with_a_generated_key_of_its_own_keeps_its_cases(project, value):
    corpus = load(project, "c.jsonl", json.dumps({"input": "rm", "label": "deny", "generated": value}))
    assert (len(corpus.cases), corpus.warnings) == (1, ())


def test_a_marked_case_neither_sharpens_nor_contradicts_a_label(project):
    rows = [{"input": "rm", "label": "pass"}, {"input": "rm", "label": "deny", "generated": MARK}]
    assert [case.label for case in load(project, "c.json", json.dumps(rows)).cases] == ["pass"]
