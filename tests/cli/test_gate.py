import pytest


@pytest.mark.parametrize(
    ("patterns", "flags", "status"),
    [
        (["mkfs"], [], 0),
        (["mkfs", "dd"], [], 1),
        (["mkfs", "dd"], ["--max-unmeasured", "1"], 0),
        (["mkfs", "dd", "shred"], ["--max-unmeasured", "1"], 1),
        (["mkfs", "dd", "shred"], ["--max-unmeasured", "none"], 0),
        (["mkfs", "ls"], ["--max-unmeasured", "none"], 1),
    ],
)
def test_the_gate_decides_alike_with_and_without_json(project, patterns, flags, status):
    project.deny_list(*patterns).cases(flag=["mkfs"], ok=["ls"])
    as_json, as_text = project.ablate("--gate", *flags), project.run("ablate", "--gate", *flags)
    assert (as_json.status, as_text.status, as_json.json["gate"]["passed"]) == (status, status, not status)
    assert ("Gate failed" if status else "Gate passed") in as_text.stdout


def test_without_the_gate_findings_do_not_fail(project):
    assert project.deny_list("ls").cases(ok=["ls"]).ablate("--no-cache").status == 0


@pytest.mark.parametrize(
    ("patterns", "corpus", "flags", "slug"),
    [
        ([], '{"input": "x", "label": "flag"}', [], "no-rules"),
        (["mkfs"], "", [], "empty-corpus"),
        (["mkfs"], None, [], "missing-corpus"),
        (["mkfs"], '{"input": "x", "label": "flga"}', [], "unknown-label"),
        (["mkfs"], '{"input": "x", "label": "flag"}', ["--rule", "mkf"], "unknown-rule"),
        (["mkfs"], '{"input": "x", "label": "flag"}', ["--policy", "other"], "unknown-policy"),
        (["mkfs"], '{"input": "x", "label": "flag"}', ["--max-unmeasured", "-1"], "usage"),
        (["mkfs"], '{"input": "x", "label": "flag"}', ["--jobs", "0"], "usage"),
    ],
)
def test_bad_input_is_an_error_and_never_a_pass(project, patterns, corpus, flags, slug):
    project.deny_list(*patterns)
    if corpus is not None:
        project.write("cases.jsonl", corpus)
    run = project.ablate("--gate", *flags)
    assert (run.slug, run.json["format"]) == ((2, slug), 1)
