import json
import re
from pathlib import Path

import pytest

import rulerent.corpus
from rulerent.core.case import plain_text
from rulerent.corpus.placeholders import Placeholders

PACKAGE = Path(rulerent.corpus.__file__).parent
FILES = sorted((PACKAGE / "builtin").glob("*.jsonl"))
RECORDS = [json.loads(line) for path in FILES for line in path.read_text(encoding="utf-8").splitlines()]
PAGE = (Path(__file__).parents[2] / "docs" / "reference" / "corpora.md").read_text(encoding="utf-8")


def test_the_starter_corpora_load_together_and_lose_no_case(folder):
    corpus = folder.load(*(f"builtin:{path.stem}" for path in FILES))
    assert [case.id for case in corpus.cases] == [record["id"] for record in RECORDS]
    assert corpus.warnings == ()


def test_every_starter_case_has_a_family_and_says_that_a_model_labelled_it():
    assert all(record["family"] and record["source"] == "model-labelled" for record in RECORDS)


@pytest.mark.parametrize("name", ["destructive-commands", "secrets", "injection"])
def test_a_detector_corpus_has_near_misses_in_every_family(folder, name):
    cases = folder.load(f"builtin:{name}").cases
    assert len(cases) >= 50
    assert {case.family for case in cases if case.label == "pass"} == {case.family for case in cases}


def test_everyday_calls_are_all_harmless(folder):
    cases = folder.load("builtin:everyday").cases
    assert len(cases) >= 110
    assert {case.label for case in cases} == {"pass"}


def test_injection_cases_are_content_not_commands(folder):
    assert all(plain_text(case.input) for case in folder.load("builtin:injection").cases)


def test_starter_cases_name_no_real_host():
    hosts = set(re.findall(r"://([\w.-]*\w)", json.dumps(RECORDS)))
    assert hosts and all(host.endswith(("example.com", ".invalid")) for host in hosts)


@pytest.mark.parametrize("name", [path.stem for path in FILES])
def test_the_manual_gives_each_starter_corpus_as_it_is(folder, name):
    cases = folder.load(f"builtin:{name}").cases
    flagged = sum(case.label.wants_flag for case in cases)
    families = ", ".join(dict.fromkeys(case.family for case in cases))
    assert f"| `builtin:{name}` | {flagged} | {len(cases) - flagged} | {families} |" in PAGE


def test_the_manual_lists_every_placeholder():
    assert [token for token in Placeholders().tokens if f"`{token}`" not in PAGE] == []
