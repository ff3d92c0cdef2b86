"""The short cuts that large corpora are read by give what the long way gives."""

import hashlib
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rulerent.core.case import Case, Label
from rulerent.core.errors import InputError
from rulerent.corpus import cases, json_rows
from rulerent.corpus.digests import digests_of
from rulerent.corpus.formats import read_cases
from rulerent.corpus.json_rows import read_json
from rulerent.corpus.merge import merge
from rulerent.corpus.source import Row, Source
from rulerent.experiments.receipts import basis

VALUES = ["rm", " a ", "", " \n", "\xa0", "é", "\ud800", "\ufeffx", 5, None, {"text": "x"}, {"a": 1}]
TEXTS = st.sampled_from(VALUES)
ROWS = st.fixed_dictionaries(
    {"input": TEXTS, "label": st.sampled_from(["flag", "safe", "Deny", "yes", "flga", 1])},
    optional=dict.fromkeys(["id", "family", "note", "famly"], TEXTS),
)
KEYS = st.text() | st.just("text")
INPUTS = st.text() | st.dictionaries(KEYS, st.text() | st.integers() | st.none(), max_size=3)


@given(ROWS)
def test_a_plain_row_gives_the_same_case_error_and_warnings(values):
    def result(read):
        source = Source("f")
        try:
            return read(Row(1, values), source), source.warnings
        except InputError as error:
            return str(error)

    assert result(cases.to_case) == result(cases._checked_case)


@given(INPUTS, st.sampled_from(Label), st.none() | st.text())
def test_ids_and_receipts_keep_their_hashes(payload, label, branch):
    case = Case("", payload, label, "f", 1, branch=branch)
    digest = hashlib.sha256(json.dumps([payload, branch], sort_keys=True).encode()).hexdigest()
    assert merge([case])[0][0].id == digest[:8]
    [whole] = digests_of([case], "input", "label", "branch")
    assert whole[:12] == basis.short_hash(payload, label, branch)


ODD = [
    *map(json.dumps, VALUES),
    *map(json.dumps, ['a"b', "a\\", "@X@", float("nan"), {"a": 1e16, "b": 2**64}]),
    "1e999",
    '{"text": "a", "text": "b"}',
    r'"\u0022\u0022\u0022\u0022", "note": 1, "note": "b"',
    '"a", "cases": []',
    '"a", "generated": true',
    '"a"} {"input": "b", "label": "ok"',
    '\n"a"',
]


@pytest.mark.parametrize("key", ["input", "label", "id", "family", "extra"])
def test_a_block_of_lines_gives_the_same_cases_errors_and_warnings(tmp_path, monkeypatch, key):
    usual = {"id": '" a"', "family": '""', "input": '"rm"', "label": '"flag"', "extra": "1"}
    path = tmp_path / "c.jsonl"

    def result():
        source = Source("f")
        try:
            return read_cases(path, source), source.warnings
        except InputError as error:
            return str(error)

    for value in [usual[key], *ODD]:
        rows = [usual, usual | {key: value}, usual]
        path.write_text(
            "".join("{" + ", ".join(f'"{k}": {v}' for k, v in row.items()) + "}\n" for row in rows)
        )
        with monkeypatch.context() as patch:
            patch.setattr(json_rows, "objects_of", lambda lines: None)
            slowly = result()
        assert result() == slowly, value


def test_lines_are_counted_through_a_mix_of_layouts():
    text = '{"a": 1}\n{"a": 2}\n\n{"a":\n3}\n{"a": 4} {"a": 5}\n{"cases": [\n{"a": 6}]}\n{"a": 7}\n'
    assert [row.line for row in read_json(text, Source("f"))] == [1, 2, 4, 6, 6, 8, 9]
    with pytest.raises(InputError, match=r"f:10: 'a' is given twice"):
        list(read_json(text + '{"a": 1, "a": 2}\n', Source("f")))
