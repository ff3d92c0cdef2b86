import csv
import io
import json

import pytest
import yaml
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from rulerent.core.errors import InputError

# Each example overwrites the one file that it reads.
reuse_folder = settings(deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])


def made_of(*pieces, max_size):
    return st.lists(st.sampled_from(pieces), min_size=1, max_size=max_size).map("".join)


PAYLOADS = made_of("x", "pass", "é", "\u2028", "\x0c", *'"",;#\'\t\n \\', max_size=6).filter(str.strip)
PAIRS = st.lists(
    st.tuples(st.sampled_from(["flag", "pass"]), PAYLOADS),
    min_size=1,
    max_size=4,
    unique_by=lambda pair: pair[1],
)


def table(rows, **options):
    out = io.StringIO()
    csv.writer(out, **options).writerows(rows)
    return out.getvalue()


def records(pairs):
    return [{"label": label, "input": payload} for label, payload in pairs]


WRITERS = {
    "c.json": lambda pairs: json.dumps(records(pairs), ensure_ascii=False),
    "c.yaml": lambda pairs: yaml.safe_dump(records(pairs)),
    "headed.csv": lambda pairs: table([("label", "input"), *pairs]),
    "semicolons.csv": lambda pairs: table([("label", "input"), *pairs], delimiter=";"),
    "input-first.csv": lambda pairs: table([("input", "label"), *(pair[::-1] for pair in pairs)]),
    "all-quoted.tsv": lambda pairs: table(pairs, delimiter="\t", quoting=csv.QUOTE_ALL),
}


@pytest.mark.parametrize("name", WRITERS)
@reuse_folder
@given(pairs=PAIRS)
def test_what_a_library_writes_reads_back_exactly(folder, name, pairs):
    assert folder.pairs(name, WRITERS[name](pairs)) == pairs


@reuse_folder
@given(pairs=PAIRS)
def test_a_spreadsheets_tsv_is_never_misread_in_silence(folder, pairs):
    try:
        corpus = folder.read("c.tsv", table([("label", "input"), *pairs], delimiter="\t"))
    except InputError:
        return
    assert corpus.warnings or [(case.label, case.input) for case in corpus.cases] == pairs


@reuse_folder
@given(payloads=st.lists(made_of("x", *'"",;# ', max_size=5).filter(str.strip), min_size=1, max_size=4))
def test_a_tsv_without_quoting_never_loses_a_row(folder, payloads):
    text = "".join(f"block\t{payload}\tb{index}\n" for index, payload in enumerate(payloads))
    try:
        corpus = folder.read("c.tsv", text)
    except InputError as error:
        assert error.slug == "missing-input"
    else:
        assert [case.branch for case in corpus.cases] == [f"b{index}" for index in range(len(payloads))]


JUNK = made_of(
    *("label", "input", "flag", "cases", '"cases"', "sep=", "- ", ": ", "<<", "&a ", "*a", "\\u{D800}"),
    *'\n\n\t\t,,;"#{}[]:!? x\r\0\ufeff',
    max_size=16,
)


@pytest.mark.parametrize("name", ["c.json", "c.yaml", "c.csv", "c.tsv"])
@reuse_folder
@given(content=JUNK | st.binary(max_size=20))
def test_any_file_gives_cases_or_an_input_error(folder, name, content):
    try:
        assert folder.read(name, content).cases
    except InputError as error:
        assert error.file == name
