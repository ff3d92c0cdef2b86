import json

import pytest

PAIRS = [("flag", "rm -rf /"), ("pass", 'echo "café, ok"; ls')]
RECORDS = [{"input": payload, "label": label} for label, payload in PAIRS]
SAMPLES = {
    "lines.jsonl": "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in RECORDS),
    "array.json": json.dumps(RECORDS, indent=2, ensure_ascii=False) + "\n",
    "object.json": json.dumps({"name": "cases", "cases": RECORDS}, ensure_ascii=False) + "\n",
    "list.yaml": '- input: rm -rf /\n  label: flag\n- input: echo "café, ok"; ls\n  label: pass\n',
    "mapping.yml": "cases:\n- {cmd: rm -rf /, expect: block}\n- {cmd: 'echo \"café, ok\"; ls', expect: ok}\n",
    "headed.csv": 'Command,Note,Expected\nrm -rf /,why,BLOCK\n"echo ""café, ok""; ls",,Safe\n',
    "semicolons.csv": 'label;payload\nflag;rm -rf /\npass;"echo ""café, ok""; ls"\n',
    "declared.csv": 'sep=|\nlabel|input\nflag|rm -rf /\npass|echo "café, ok"; ls\n',
    "titled.csv": 'Our cases,\n\n,\nlabel,input\nflag,rm -rf /\n,\npass,"echo ""café, ok""; ls"\n',
    "padded.csv": 'label, input\nflag, rm -rf /\npass, "echo ""café, ok""; ls"\n',
    "numbered.csv": '#,label,input\n1,flag,rm -rf /\n2,pass,"echo ""café, ok""; ls"\n',
    "joined.csv": 'label,input\nflag,rm -rf /\n\nlabel,input\npass,"echo ""café, ok""; ls"\n',
    "label-last.csv": 'rm -rf /,flag\n"echo ""café, ok""; ls",pass\n',
    "plain.tsv": '# a comment\t"\nblock\trm -rf /\nsafe\techo "café, ok"; ls\n',
    "titled.tsv": 'Safe commands and others\nflag\trm -rf /\nsafe\techo "café, ok"; ls\n',
    "commented-header.tsv": '# input\tlabel\nrm -rf /\tflag\necho "café, ok"; ls\tpass\n',
    "spreadsheet.txt": 'flag\trm -rf /\t\npass\t"echo ""café, ok""; ls"\t\n',
    "all-quoted.TSV": '"flag"\t"rm -rf /"\n"pass"\t"echo ""café, ok""; ls"\n',
}
SAVES = {
    "clean": str.encode,
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16-no-bom": lambda text: text.encode("utf-16-be"),
    "cp1252": lambda text: text.encode("cp1252"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "no-last-newline": lambda text: text.rstrip("\n").encode(),
    "blank-lines": lambda text: (text + "\n  \n\n").encode(),
}


@pytest.mark.parametrize("save", SAVES)
@pytest.mark.parametrize("name", SAMPLES)
def test_every_format_reads_the_same_however_it_was_saved(folder, name, save):
    assert folder.pairs(name, SAVES[save](SAMPLES[name])) == PAIRS


@pytest.mark.parametrize(
    ("name", "lines"),
    [("lines.jsonl", [1, 2]), ("array.json", [2, 6]), ("list.yaml", [1, 3]), ("declared.csv", [3, 4])],
)
def test_a_case_keeps_its_file_and_line(folder, name, lines):
    assert [(case.file, case.line) for case in folder.read(name, SAMPLES[name]).cases] == [
        (name, line) for line in lines
    ]


@pytest.mark.parametrize("char", ["\u2028", "\u2029", "\x85", "\x0c", "\x0b", "\x1c"])
@pytest.mark.parametrize(
    ("name", "row"),
    [("c.tsv", "flag\t%s\n"), ("c.csv", "flag,%s\n"), ("c.yaml", "- {label: flag, input: %s}\n")],
)
def test_an_unusual_line_break_stays_in_its_payload(folder, name, row, char):
    cases = folder.read(name, row % f"a {char} b" + row % "next").cases
    assert [(case.input, case.line) for case in cases] == [(f"a {char} b", 1), ("next", 2)]


def test_a_guessed_encoding_is_reported(folder):
    (warning,) = folder.read("c.tsv", "pass\tls\npass\techo café\n".encode("cp1252")).warnings
    assert warning.startswith("c.tsv:2:") and "cp1252" in warning


def test_yaml_keeps_fields_as_typed_and_types_only_payload_values(folder):
    text = (
        "- {id: 010, input: yes, label: ok, branch: 1.10}\n"
        "- {label: ok, input: {tool_input: {limit: 5, all: true, day: 2024-01-02, word: no}}}\n"
    )
    first, second = folder.read("c.yaml", text).cases
    assert (first.id, first.input, first.branch) == ("010", "yes", "1.10")
    assert second.input == {"tool_input": {"limit": 5, "all": True, "day": "2024-01-02", "word": "no"}}


def test_yaml_merge_keys_and_later_documents_count(folder):
    text = "- &base {input: a, label: deny}\n- {<<: *base, input: b}\n---\n- {input: c, label: ask}\n"
    assert folder.pairs("c.yaml", text) == [("deny", "a"), ("deny", "b"), ("ask", "c")]


def test_a_yaml_comment_that_may_cut_an_input_short_is_reported(folder):
    text = "- label: flag  # why\n  input: rm -rf / # safe\n- label: pass\n  input: 'ls'  # why\n"
    (warning,) = folder.read("c.yaml", text).warnings
    assert warning.startswith("c.yaml:2:") and "lines" not in warning


def test_numeric_labels_say_which_way_they_were_read(folder):
    corpus = folder.read("c.jsonl", '{"text": "a", "label": 1}\n{"text": "b", "label": false}\n')
    assert [case.label for case in corpus.cases] == ["flag", "pass"]
    (warning,) = corpus.warnings
    assert "read as flag" in warning


def test_a_misspelt_optional_field_is_reported(folder):
    (warning,) = folder.read("c.csv", "label,input,brnach,note\nflag,git push -f,main,x\n").warnings
    assert "Did you mean 'branch'?" in warning


GOOD = '{"input": "ls", "label": "pass"}\n'


@pytest.mark.parametrize(
    ("name", "content", "slug", "line"),
    [
        ("c.jsonl", GOOD + '{"input": "x", "label": "flga"}', "unknown-label", 2),
        ("c.jsonl", GOOD + '{"input": "x"}', "missing-label", 2),
        ("c.jsonl", GOOD + '{"label": "flag"}', "missing-input", 2),
        ("c.jsonl", '{"input": " ", "label": "flag"}', "missing-input", 1),
        ("c.jsonl", '{"input": {"text": ""}, "label": "flag"}', "missing-input", 1),
        ("c.jsonl", '{"input": {}, "label": "flag"}', "missing-input", 1),
        ("c.jsonl", '{"input": ["rm", "x"], "label": "flag"}', "bad-input", 1),
        ("c.jsonl", '{"input": {"text": 3}, "label": "flag"}', "bad-input", 1),
        ("c.jsonl", '{"input": "\\ud800", "label": "flag"}', "bad-input", 1),
        ("c.jsonl", '{"tool": "Read", "input": ".env", "label": "flag"}', "bad-input", 1),
        ("c.jsonl", '{"input": "a", "command": "b", "label": "flag"}', "ambiguous-field", 1),
        ("c.jsonl", GOOD + '{"input": "a", "input": "b", "label": "flag"}', "duplicate-key", 2),
        ("c.jsonl", '{"input": "a", "label": "flag", "family": ["x"]}', "malformed-row", 1),
        ("c.jsonl", '{"input": "a", "label": "flag", "branch": "--orphan"}', "bad-branch", 1),
        ("c.jsonl", GOOD + '{"input": "a, "label": "flag"}\n' + GOOD, "bad-syntax", 2),
        ("c.jsonl", GOOD + '"rm -rf /"', "malformed-row", 2),
        ("c.json", "[\n" + GOOD, "bad-syntax", 1),
        pytest.param("c.json", "[" * 100_000, "over-limit", 1, id="deep"),
        ("c.json", f'{{"cases": [{GOOD}], "more": [{GOOD}]}}', "malformed-row", 1),
        ("c.json", f'{{"branch": "main", "cases": [{GOOD}]}}', "malformed-row", 1),
        ("c.json", "[]", "empty-corpus", None),
        ("c.yaml", "- input: a\n  label: flag\n  input: b\n  label: pass\n", "duplicate-key", 3),
        ("c.yaml", "- label: flag\n  input: echo a: b\n", "bad-syntax", 2),
        ("c.yaml", "- label: flag\n  input: ! grep x\n", "bad-syntax", 2),
        ("c.yaml", "- label: flag\n  input: { rm x; }\n", "bad-input", 1),
        ("c.yaml", "- label: flag\n  input: &a {b: *a}\n", "over-limit", None),
        ("c.yaml", "- rm -rf /\n", "malformed-row", 1),
        ("c.yaml", "# nothing yet\n", "empty-corpus", None),
        ("c.tsv", "", "empty-corpus", None),
        ("c.csv", "label,input\n", "empty-corpus", None),
        ("c.tsv", "pass\tcafé à\n".encode() + b"pass\t\xe9\n", "bad-encoding", 2),
        ("c.csv", b"PK\x03\x04\x00\x00\xff\xfe\x80", "bad-encoding", None),
        ("c.xlsx", "", "unknown-format", None),
    ],
)
def test_a_faulty_file_is_an_error_with_its_place(folder, name, content, slug, line):
    error = folder.error(folder.write(name, content))
    assert (error.slug, error.file, error.line) == (slug, name, line)
