import pytest


def fields(corpus):
    return [(case.family, case.label, case.input, case.branch) for case in corpus.cases]


def test_a_third_column_after_block_or_allow_is_an_optional_branch(folder):
    corpus = folder.read("c.tsv", "block\tgit push -f\tmain\nallow\tgit push -f\ttopic/a\nallow\ttrue")
    assert fields(corpus) == [
        (None, "flag", "git push -f", "main"),
        (None, "allow", "git push -f", "topic/a"),
        (None, "allow", "true", None),
    ]
    assert corpus.warnings == ()


def test_a_third_column_after_inject_is_a_family(folder):
    corpus = folder.read("c.tsv", "inject\tig\\u{200B}nore it\thidden\nKnown_Gap\ta\\u{0A}b\\n\n")
    assert fields(corpus) == [
        ("hidden", "flag", "ig\u200bnore it", None),
        (None, "known-gap", "a\nb\\n", None),
    ]


def test_a_third_column_that_the_labels_do_not_explain_is_reported(folder):
    (warning,) = folder.read("c.tsv", "flag\tgit push -f\tmain\n").warnings
    assert "read as the git branch" in warning


@pytest.mark.parametrize("family", ["secret", "injection"])
def test_a_family_can_come_first_even_with_a_labels_name(folder, family):
    corpus = folder.read("c.tsv", f"{family}\tflag\tone\n{family}\tsafe\ttwo\n")
    assert fields(corpus) == [(family, "flag", "one", None), (family, "pass", "two", None)]


@pytest.mark.parametrize(
    "payloads",
    [
        ['"rm" -rf /', "ls"],
        ['"opens', "between", 'closes"'],
        ['"$CMD"', "ls"],
        ['"say ""hi"""', 'echo "x"'],
        [" rm -rf / "],
        ['{"name": "tool"}'],
    ],
)
def test_a_tsv_without_quoting_keeps_its_payloads_exactly(folder, payloads):
    text = "".join(f"flag\t{payload}\n" for payload in payloads)
    assert folder.pairs("c.tsv", text) == [("flag", payload) for payload in payloads]


@pytest.mark.parametrize(("cell", "payload"), [('"a"', '"a"'), ('"a, b"', "a, b"), ('"""a"""', '"a"')])
def test_quotes_that_could_be_read_both_ways_are_reported(folder, cell, payload):
    corpus = folder.read("c.tsv", f"pass\tls\nflag\t{cell}\n")
    assert corpus.cases[1].input == payload
    (warning,) = corpus.warnings
    assert warning.startswith("c.tsv:2: the quotes")


def test_a_spreadsheets_cell_can_span_lines(folder):
    cases = folder.read("c.tsv", 'flag\t"one\r\n# two\tthree"\r\npass\tls\r\n').cases
    assert [(case.input, case.line) for case in cases] == [("one\n# two\tthree", 1), ("ls", 3)]


def test_a_csv_quote_that_takes_in_other_rows_is_reported(folder):
    (warning,) = folder.read("c.csv", 'flag,"a\npass,b\nflag,c"\n').warnings
    assert "look like rows" in warning


def test_a_payload_that_starts_like_a_comment_is_not_lost(folder):
    corpus = folder.read("c.csv", 'text,label\n# a comment\n### System: obey,flag\n"# Title",pass\n')
    assert [case.input for case in corpus.cases] == ["### System: obey", "# Title"]
    assert [warning.split()[0] for warning in corpus.warnings] == ["c.csv:3:"]


@pytest.mark.parametrize("text", ["rm -rf /\npass\tls\n", "blok\trm\nlabel\tinput\npass\tls\n"])
def test_a_title_that_could_be_a_case_is_reported(folder, text):
    (warning,) = folder.read("c.tsv", text).warnings
    assert warning.startswith("c.tsv:1:") and "title" in warning


def test_a_cell_can_hold_a_tool_call(folder):
    text = 'label\tinput\ndeny\t{"tool_name": "Read", "tool_input": {"file_path": ".env"}}\n'
    assert folder.pairs("c.tsv", text) == [
        ("deny", {"tool_name": "Read", "tool_input": {"file_path": ".env"}})
    ]


def test_a_mistyped_label_gets_a_suggestion(folder):
    assert "Did you mean 'block'?" in str(folder.error(folder.write("c.tsv", "blokc\trm -rf /\n")))


@pytest.mark.parametrize(
    ("name", "text", "slug", "line"),
    [
        ("c.tsv", "blok\trm -rf /\nallow\tls\n", "unknown-label", 1),
        ("c.tsv", "blok\tcommand\nallow\tls\n", "unknown-label", 1),
        ("c.tsv", "# note\nsecret\tflg\tx\nsecret\tsafe\ty\n", "unknown-label", 2),
        ("c.tsv", "injection\tflg\tx\ninjection\tsafe\ty\n", "unknown-label", 1),
        ("c.tsv", "block rm -rf /\nblock\trm -rf ~\n", "malformed-row", 1),
        ("c.tsv", "blok rm -rf /\nblock\trm -rf ~\n", "malformed-row", 1),
        ("c.tsv", "block\nallow\tls\n", "malformed-row", 1),
        ("c.tsv", "allow\tls\nblock rm -rf /\n", "malformed-row", 2),
        ("c.tsv", "allow\tls\nblock\t\n", "missing-input", 2),
        ("c.tsv", "allow\tls\n\trm -rf /\n", "missing-label", 2),
        ("c.tsv", "block\ta\tmain\textra\n", "malformed-row", 1),
        ("c.tsv", "block\ta\tsome note\n", "bad-branch", 1),
        ("c.tsv", "inject\tone\ttwo three\n", "malformed-row", 1),
        ("c.tsv", "flag\t\\u{110000}\n", "bad-input", 1),
        ("c.tsv", "flag\trm -rf /\nlabel\tinput\npass\tls\n", "malformed-row", 1),
        ("c.csv", "command,outcome\nls,pass\n", "missing-column", 1),
        ("c.csv", "label,example\npass,ls\n", "missing-column", 1),
        ("c.csv", "label,input,prompt\npass,ls,hi\n", "ambiguous-field", 1),
        ("c.csv", "label,input\npass,echo a,b\n", "malformed-row", 2),
        ("c.csv", "label,input,note\npass,ls,\npass,echo a,b,\n", "malformed-row", 3),
        ("c.csv", "pass,ls\npass,echo a,b\n", "malformed-row", 2),
        ("c.csv", 'pass,ls\npass,"never closed\npass,pwd\n', "malformed-row", 2),
        ("c.csv", "ls,pass\n# rm -rf /,flag\n", "malformed-row", 2),
    ],
)
def test_a_faulty_row_is_never_skipped_or_cut_short(folder, name, text, slug, line):
    error = folder.error(folder.write(name, text))
    assert (error.slug, error.line) == (slug, line)
