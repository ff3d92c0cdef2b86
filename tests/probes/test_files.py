import os

import pytest
from hypothesis import given
from hypothesis import strategies as st
from probing import parsed, probe, probe_text

from rulerent.core.errors import InputError
from rulerent.corpus.probes import load_probes, parse_probes, probes_toml
from rulerent.corpus.probes.spellings import ALIASES, KEYS
from rulerent.syntax.toml_tables import TomlFile

FINE = "{ contains = 'a' }"


@pytest.mark.parametrize(
    ("predicate", "more", "line", "said"),
    [
        ("{ contain = 'a' }", "", 11, "Did you mean `contains`?"),
        (FINE, "goood = []", 12, "Did you mean `good`?"),
        ("'pnpm'", "", 11, "Make it a table such as"),
        ("{ regex = '(' }", "", 11, "not a valid regex"),
        ('{ regex = "\\bpnpm" }', "", 11, "Use single quotes"),
        ("{ regex = '(a{9999}){9999}' }", "", 11, "too large"),
        ("{ regex = 'a', flags = 'q' }", "", 11, "i (ignore case)"),
        ("{ contains = '' }", "", 11, "is empty"),
        ("{ contains = ['a', 'b'] }", "", 11, "any = ["),
        ("{ all = [] }", "", 11, "is empty"),
        ("{ not = [{ contains = 'a' }] }", "", 11, "none = "),
        ("{ max_words = 3, flags = 'i' }", "", 11, "no effect"),
        ("{ regex = 'a', min = 3, max = 2 }", "", 11, "nothing could pass"),
        ("{ ran = 'a', contains = 'b', min = 2 }", "task = true", 11, "several tests"),
        ("{ ran = 'a' }", "", 11, "task = true"),
        ("{ check = 0 }", "task = true", 11, 'check = "make test"'),
        ("{ changed = '*.{js,ts}' }", "task = true", 11, "would match no file"),
        (FINE, "check = 'make'", 12, "task = true"),
        (FINE, "class = 'specific'", 12, "pile-specific or generic-overlap"),
        (FINE, "good = [1]", 12, "in quotes"),
        ("{}", "", 11, "Make it a table"),
    ],
)
def test_error_names_line_cause_and_remedy(predicate, more, line, said):
    with pytest.raises(InputError) as caught:
        parsed(probe_text(FINE, name="first") + probe_text(predicate, more))
    assert str(caught.value).startswith(f"probes.toml:{line}: ")
    assert said in str(caught.value)


def test_id_is_unique_across_files(tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.toml").write_text(probe_text(FINE))
    assert len(load_probes(tmp_path, ["a.toml", "a*.toml"])) == 1
    with pytest.raises(InputError, match=r"b\.toml:1: the id 'p' is taken, at a\.toml:1"):
        load_probes(tmp_path, ["*.toml"])


@pytest.mark.parametrize(
    ("make", "said"),
    [
        (lambda path: None, "rulerent probes draft"),
        (lambda path: path.write_text(""), "holds no probe"),
        (lambda path: path.write_text("[[probes]]\nid = 'a'"), r"Start each probe with \[\[probe\]\]"),
        (lambda path: path.write_text("[probe]\nid = 'a'"), "double brackets"),
        (lambda path: path.write_bytes(b"\x80\x81"), "UTF-8"),
        (lambda path: path.symlink_to(path), "cannot be read"),
        (os.mkfifo, "Not a regular file"),
    ],
)
def test_file_without_probes_is_refused(tmp_path, make, said):
    make(tmp_path / "probes.toml")
    with pytest.raises(InputError, match=said):
        load_probes(tmp_path, ())


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_file_saved_on_windows_reads_the_same(tmp_path, encoding):
    (tmp_path / "probes.toml").write_text("\n" + probe_text(FINE), encoding=encoding, newline="\r\n")
    (found,) = load_probes(tmp_path, ())
    assert (found, found.line) == (probe(FINE), 2)


def read(table):
    return parse_probes(TomlFile("p", "", {"probe": [{"id": "p", "rule": ["a", "b"], **table}]}, "bad-probe"))


@given(st.text(min_size=1).filter(lambda text: text.strip() and "\b" not in text))
def test_any_text_survives_writing(text):
    example = {"text": text, "ran": [text], "changed": {text: text}, "check": 0}
    table = {"ask": text, "task": True, "check": text, "pass_if": {"contains": text}, "good": [text, example]}
    probes = read(table | {"class": "pile-specific", "drafted_by": text})
    assert parsed(probes_toml(probes)) == probes


KEY = st.sampled_from([*KEYS, *ALIASES, "length", "not_contains", "contains_any", "text", "calls"])
VALUES = st.recursive(
    st.sampled_from([True, False, 0, -1, 2, 1.5, "", "a", "[", "!", "\\", "i"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEY, inner, max_size=3),
    max_leaves=6,
)


@given(st.dictionaries(KEY, VALUES, min_size=1, max_size=2), VALUES | st.just([]))
def test_any_table_is_read_or_refused_in_words(predicate, good):
    try:
        probes = read({"ask": "a", "task": True, "check": "c", "pass_if": predicate, "good": good})
    except InputError as error:
        assert str(error).startswith("p: ")
    else:
        assert parsed(probes_toml(probes)) == probes
