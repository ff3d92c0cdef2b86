import json
import re

import pytest


def jsonl(*cases):
    return "".join(json.dumps(case) + "\n" for case in cases)


def test_globs_and_absolute_paths_name_files_from_the_root(folder, tmp_path_factory):
    folder.write("cases/b.tsv", "pass\tb\n")
    folder.write("cases/deep/a.tsv", "pass\ta\n")
    inside = folder.root / folder.write("c.tsv", "pass\tc\n")
    outside = tmp_path_factory.mktemp("outside") / "d.tsv"
    outside.write_text("pass\td\n")
    corpus = folder.load("./cases/**/*.tsv", str(inside), str(outside))
    assert [case.file for case in corpus.cases] == ["cases/b.tsv", "cases/deep/a.tsv", "c.tsv", str(outside)]


@pytest.mark.parametrize(
    ("ref", "inputs"),
    [("c#[1].tsv", "abc"), ("c#[1].tsv#two", "b"), ("c#[1].tsv#One, three", "ac"), ("*.tsv#two,four", "bd")],
)
def test_a_ref_narrows_by_family_whatever_the_file_is_called(folder, ref, inputs):
    folder.write("c#[1].tsv", "one\tflag\ta\ntwo\tflag\tb\nthree\tflag\tc\n")
    folder.write("d.tsv", "four\tflag\td\n")
    assert "".join(case.input for case in folder.load(ref).cases) == inputs


@pytest.mark.parametrize(
    ("ref", "slug", "words"),
    [
        ("gone.tsv", "missing-corpus", "gone.tsv: no such corpus"),
        ("gone.tsv#git", "missing-corpus", "gone.tsv: no such corpus"),
        ("*.jsonl", "missing-corpus", "matches"),
        (".", "missing-corpus", "folder"),
        pytest.param("x" * 5000, "missing-corpus", "no such corpus", id="long"),
        ("a\0/*", "missing-corpus", "matches"),
        ("c.tsv#git,filse", "unknown-family", "Did you mean 'files'? These exist: files, git."),
        ("c.tsv#", "unknown-family", "These exist"),
        ("builtin:secret", "unknown-builtin", "Did you mean 'secrets'?"),
        ("builtin:../builtin/secrets", "unknown-builtin", "builtin:everyday"),
    ],
)
def test_a_ref_that_gives_no_cases_is_an_error(folder, ref, slug, words):
    folder.write("c.tsv", "git\tflag\ta\nfiles\tflag\tb\n")
    error = folder.error("c.tsv", ref)
    assert error.slug == slug
    assert words in str(error)


def test_a_broken_link_in_a_glob_is_not_skipped(folder):
    folder.write("a.tsv", "pass\tls\n")
    (folder.root / "b.tsv").symlink_to("gone")
    assert folder.error("*.tsv").slug == "unreadable-corpus"


def test_a_hashed_id_depends_on_input_and_branch_alone(folder):
    plain, on_main = folder.read("a.tsv", "block\tgit push\nblock\tgit push\tmain\n").cases
    _, moved = folder.read("b.csv", "input,label\nls,pass\ngit push,pass\n").cases
    assert re.fullmatch("[0-9a-f]{8}", plain.id)
    assert moved.id == plain.id != on_main.id


def test_a_hashed_id_gives_way_to_a_case_that_has_it_as_its_own(folder):
    (case,) = folder.read("a.tsv", "pass\tls\n").cases
    other = folder.write("b.jsonl", jsonl({"id": case.id, "input": "pwd", "label": "pass"}))
    hashed, named = folder.load("a.tsv", other).cases
    assert named.id == case.id != hashed.id


def test_one_id_on_two_inputs_is_an_error(folder):
    error = folder.error(folder.write("c.csv", "id,label,input\nx,pass,ls\nx,pass,pwd\n"))
    assert (error.slug, error.line) == ("duplicate-id", 3)
    assert "c.csv:2" in str(error)


@pytest.mark.parametrize(
    ("labels", "kept"),
    [("flag flag", "flag"), ("flag deny", "deny"), ("ask flag", "ask"), ("pass allow", "allow"),
     ("known-gap flag", "flag")],
)  # fmt: skip
def test_a_repeated_input_counts_once_with_the_sharper_label(folder, labels, kept):
    assert folder.pairs("c.tsv", "".join(f"{label}\tx\n" for label in labels.split())) == [(kept, "x")]


def test_the_order_of_keys_does_not_make_another_input(folder):
    text = jsonl(
        {"input": {"a": 1, "b": 2}, "label": "deny"},
        {"id": "mine", "input": {"b": 2, "a": 1}, "label": "flag"},
    )
    assert [(case.id, case.label) for case in folder.read("c.jsonl", text).cases] == [("mine", "deny")]


@pytest.mark.parametrize(("first", "second"), [("flag", "pass"), ("deny", "ask"), ("allow", "known-gap")])
def test_opposite_labels_are_an_error_that_names_both_places(folder, first, second):
    error = folder.error(
        folder.write("a.tsv", f"pass\tls\n{first}\tx\n"), folder.write("b.tsv", f"\n\n{second}\tx\n")
    )
    assert (error.slug, error.file, error.line) == ("conflicting-labels", "b.tsv", 3)
    assert "a.tsv:2" in str(error)


def test_families_that_are_left_out_cannot_conflict_or_need_placeholders(folder):
    folder.write("c.tsv", "one\tflag\tx\ntwo\tsafe\tx\ntwo\tflag\t@UNDEFINED@\n")
    assert [case.label for case in folder.load("c.tsv#one").cases] == ["flag"]


@pytest.mark.parametrize("step", [1, -1])
def test_a_users_case_overrides_a_builtin_one_with_a_warning(folder, step):
    corpus = folder.load(*["builtin:everyday", folder.write("c.tsv", "deny\tnpm ci\n")][::step])
    assert [(case.file, case.label) for case in corpus.cases if case.input == "npm ci"] == [("c.tsv", "deny")]
    (warning,) = corpus.warnings
    assert warning.startswith("c.tsv:1:") and "builtin:everyday:" in warning


def test_an_undefined_placeholder_is_an_error_until_it_is_defined(folder):
    payload = {"tool_input": {"lines": ["a@b.example @GITHUB_TOKEN@ @VERSION@"]}}
    name = folder.write("c.jsonl", jsonl({"input": payload, "label": "flag"}))
    error = folder.error(name)
    assert (error.slug, error.line) == ("undefined-placeholder", 1)
    assert 'VERSION = "@VERSION@"' in str(error)
    assert folder.load(name, VERSION="@VERSION@").cases[0].input == payload
