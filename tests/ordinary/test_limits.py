"""Past a stated limit there is a refusal that names it, and up to it there is none."""

import json
import os

import pytest
from ordinary.changes import corpus

from rulerent.core import limits
from rulerent.core.errors import InputError
from rulerent.disk.reading import read_input

CONFIG = "rulerent.toml"
BOMB = "a0: &a0 [x, x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}, *a{n}]\n" for n in range(30))
MERGES = "a0: &a0 {x: 1}\n" + "".join(f"a{n + 1}: &a{n + 1} {{<<: [*a{n}, *a{n}]}}\n" for n in range(60))


def too_large(limit):
    def make(path):
        path.touch()
        os.truncate(path, limit.most + 1)

    return make


def patterns(name, content):
    return {CONFIG: f'[[policy]]\nname = "p"\nkind = "patterns"\nfiles = "{name}"\n', name: content}


def nested_case(levels):
    inner = '{"a": ' * levels + "1" + "}" * levels
    return corpus("c.jsonl", f'{{"label": "pass", "input": {{"tool_name": "Bash", "tool_input": {inner}}}}}')


def matcher(text):
    group = {"matcher": text, "hooks": [{"type": "command", "command": "true"}]}
    return {".claude/settings.json": json.dumps({"hooks": {"PreToolUse": [group]}})}


PAST = [
    (limits.CONFIG_SIZE, "rules", {CONFIG: too_large(limits.CONFIG_SIZE)}),
    (limits.SETTINGS_SIZE, "init --print", {".codex/hooks.json": too_large(limits.SETTINGS_SIZE)}),
    (limits.RULE_FILE_SIZE, "rules", patterns("p.txt", too_large(limits.RULE_FILE_SIZE))),
    (limits.RULE_FILE_LINES, "rules", patterns("p.txt", "a\n" * (limits.RULE_FILE_LINES.most + 1))),
    (limits.CORPUS_SIZE, "bench", {"c.tsv": too_large(limits.CORPUS_SIZE)}),
    (limits.CORPUS_LINES, "bench", {"c.tsv": lambda path: path.write_bytes(b"\n" * 10_000_001)}),
    (limits.YAML_CORPUS_SIZE, "bench", corpus("c.yaml", too_large(limits.YAML_CORPUS_SIZE))),
    (limits.YAML_CORPUS_SIZE, "bench", corpus("c.yaml", BOMB + "label: pass\ninput: {a: *a30}\n")),
    (limits.YAML_CORPUS_SIZE, "bench", corpus("c.yaml", MERGES + "label: pass\ninput: *a60\n")),
    (limits.PROBES_SIZE, "probes check", {"probes.toml": too_large(limits.PROBES_SIZE)}),
    (limits.PROBES, "probes check", {"probes.toml": "[[probe]]\n" * (limits.PROBES.most + 1)}),
    (limits.DATA_NESTING, "bench", nested_case(600)),
    (limits.DATA_NESTING, "bench", nested_case(100_000)),
    (limits.DATA_NESTING, "bench", corpus("c.yaml", "- " * 2000)),
    (limits.DATA_NESTING, "rules", {CONFIG: "a." * 100_000 + "a = 1"}),
    (limits.DATA_NESTING, "rules", {CONFIG: "a = " + "[" * 200 + "]" * 200}),
    (limits.DATA_NESTING, "rules", {CONFIG: "a = " + "[" * 100_000}),
    (
        limits.PREDICATE_NESTING,
        "probes check",
        {"probes.toml": ("{ contains", "{ " + "not." * 50 + "contains")},
    ),
    (limits.REPEATS, "scan --no-user", matcher("((a{9999}){9999}){9999}")),
]


@pytest.mark.parametrize(("limit", "command", "files"), PAST, ids=[limit.subject for limit, _, _ in PAST])
def test_past_a_limit_the_refusal_names_it(run, limit, command, files):
    done = run(command, files)
    assert done.status in (1, 2)
    assert f"the limit for {limit.subject}" in done.stdout and limit.shown in done.stdout


def test_a_matcher_that_is_nested_too_deeply_is_refused(run):
    assert run("scan --no-user", matcher("(" * 5000 + ")" * 5000)).slug == (2, "over-limit")


def test_ordinary_aliases_and_nesting_are_read(run):
    shared = "- &first {input: wipe café, label: deny}\n- {<<: *first, input: wipe it}\n"
    assert run("bench", corpus("c.yaml", shared)).json["baselines"][0]["cases"] == 2


@pytest.mark.parametrize(("module", "name"), [("corpus.load", "CASES"), ("project.rules", "RULES")])
def test_counts_add_up_over_files(run, monkeypatch, module, name):
    """With a limit of 3, since the real ones take long to reach."""
    policy = '[[policy]]\nname = "p"\nkind = "patterns"\nfiles = "*.txt"\ncorpus = "*.tsv"\n'
    files = {CONFIG: policy, "a.txt": "wipe\nshred\n", "b.txt": "dd\nrm\n", "d.tsv": "flag\trm\npass\tcd\n"}
    assert run("bench", files).status == 0
    monkeypatch.setattr(f"rulerent.{module}.{name}", limits.Limit("this", 3, "things", ""))
    assert run("bench", files).slug == (2, "over-limit")


def test_a_file_of_just_the_limit_is_read_whole(tmp_path):
    (path := tmp_path / "file").write_bytes(b"12345")
    assert read_input(path, limits.Limit("this", 5, "bytes", ""), "file") == b"12345"
    with pytest.raises(InputError, match="it has 5 bytes"):
        read_input(path, limits.Limit("this", 4, "bytes", ""), "file")
