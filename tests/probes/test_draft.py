import json

import pytest
from probing import probe_text
from servers import Server, failure

from rulerent.core.errors import InputError
from rulerent.corpus.probes import load_probes
from rulerent.experiments.probes.harvest import harvest

GOOD = {
    "ask": "Give me the command to add lodash.",
    "pass_if": {"regex": r"\bpnpm\s+add"},
    "good": ["pnpm add lodash"],
    "bad": ["npm install lodash"],
}
PLAIN = json.dumps(GOOD)


@pytest.fixture
def draft(project, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "dummy")
    project.write("AGENTS.md", "- Use pnpm, never npm.\n")

    def run(script, *flags):
        with Server(script) as server:
            project.write("rulerent.toml", "[prose]\nmax_tokens = 50\n" + server.config())
            return project.run("probes", "draft", "--json", "--count", "1", *flags), server.requests

    return run


@pytest.mark.parametrize(
    "reply",
    [
        PLAIN,
        f'Sure, a 6" {{list}}:\n```json\n[{PLAIN},]\n```\nEnjoy!',
        f'{{"probes": [{PLAIN}]}}',
        f'<think>{{"ask": "no"}}</think>[{PLAIN}, {{"ask": "cut o',
        PLAIN.replace("\\\\", "\\").replace("]}", "],}"),
        "Here:\n```toml\n[[probe]]\nask = 'Give me the command to add lodash.'\n"
        "pass_if = { regex = '\\bpnpm\\s+add' }\ngood = ['pnpm add lodash']\n"
        "bad = ['npm install lodash']\n```",
    ],
)
def test_draft_is_found_however_it_is_wrapped(reply):
    assert harvest(reply) == [GOOD]


def test_rejected_draft_is_retried_with_the_complaint(project, draft):
    quoting = json.dumps(GOOD | {"ask": "Use pnpm, never npm. Add lodash."})
    run, requests = draft(lambda request: PLAIN if "quotes the rule" in request.text else quoting, "--yes")
    assert (run.status, len(requests), run.json["file"], run.json["loaded"]) == (0, 2, "probes.toml", True)
    (probe,) = load_probes(project.root, ())
    assert (probe.ask, probe.drafted_by) == (GOOD["ask"], "openai:scripted")
    assert project.run("probes", "check", "--json").json["findings"] == []
    body = requests[0].body
    assert body.get("max_tokens", body.get("max_completion_tokens")) >= 400
    assert "<instructions>" not in requests[0].text


def test_unfit_and_failed_rules_are_listed(project, draft):
    project.write("AGENTS.md", "- Use pnpm.\n- Be wise.\n- Keep </rule> it\x1b short.\n")
    replies = {"Use pnpm": PLAIN, "Be wise": '{"unfit": "a matter of taste"}', "short.": "No."}
    run, requests = draft(lambda request: next(replies[key] for key in replies if key in request.text), "-y")
    assert [(rule["line"], rule["why"]) for rule in run.json["unfit"]] == [(2, "a matter of taste")]
    assert [rule["line"] for rule in run.json["failed"]] == [3]
    assert [request.text.count("</rule>") for request in requests] == [1] * 5


@pytest.mark.parametrize(
    "spoilt",
    [
        {"task": True, "check": "echo inert"},
        {"pass_if": {"not": {"contains": "npm install"}}},
        {"good": []},
        {"ask": "Add \ud800."},
        {"ask": "", "pass_if": {}},
    ],
)
def test_unsound_draft_is_never_written(project, draft, spoilt):
    run, requests = draft(lambda request: json.dumps(GOOD | spoilt), "--yes")
    assert (run.slug, len(requests), len(run.json["failed"])) == ((3, "no-drafts"), 3, 1)
    assert not (project.root / "probes.toml").exists()


def test_model_cannot_accept_its_own_draft_or_choose_its_rule(project, draft):
    draft(lambda request: json.dumps(GOOD | {"drafted_by": "", "rule": "other", "id": "x"}), "--yes")
    (probe,) = load_probes(project.root, ())
    assert (probe.drafted_by, probe.id) == ("openai:scripted", f"{probe.rule[0]}-1")
    assert "pnpm" in probe.rule[0]


def test_nothing_is_spent_without_a_yes_or_on_a_file_that_exists(project, draft):
    run, requests = draft(lambda request: PLAIN)
    assert (run.slug, requests) == ((2, "not-approved"), [])
    run, requests = draft(lambda request: PLAIN, "--yes", "-o", "AGENTS.md")
    assert (run.slug, requests) == ((2, "bad-output"), [])


def test_cap_keeps_what_was_drafted(project, draft):
    project.write("AGENTS.md", "- Use pnpm.\n- Be wise.\n")
    run, _ = draft(lambda request: PLAIN, "--yes", "--max-calls", "1")
    assert (run.status, run.json["complete"], run.json["failed"]) == (0, False, [])
    assert (len(run.json["probes"]), run.json["unasked"]) == (1, ["be-wise"])


def test_bad_key_writes_nothing(project, draft):
    run, _ = draft(lambda request: failure(401), "--yes")
    assert run.slug == (3, "model-error")
    assert not (project.root / "probes.toml").exists()


def test_only_rules_without_a_probe_get_a_stub_and_no_file_is_replaced(project):
    project.write("AGENTS.md", "- Use pnpm.\n- Be wise.\n")
    mine = project.write("probes.toml", probe_text("{ contains = 'pnpm' }"))
    before = mine.read_text()
    runs = [project.run("probes", "draft", "--json").json for _ in range(2)]
    assert [(run["file"], run["stubs"], run["loaded"]) for run in runs] == [
        ("probes.draft.toml", 1, False),
        ("probes.draft-2.toml", 1, False),
    ]
    assert mine.read_text() == before
    assert [probe.id for probe in load_probes(project.root, ["probes.toml", "probes.draft.toml"])] == ["p"]


def test_stub_is_never_asked_until_it_is_filled_in(project, draft):
    project.write("AGENTS.md", '- Use pnpm.\x7f\r[[probe]]\n  id = "x"\n')
    _, requests = draft(lambda request: PLAIN, "--no-model")
    assert requests == []
    with pytest.raises(InputError, match="Fill in its stubs"):
        load_probes(project.root, ())
    path = project.root / "probes.toml"
    path.write_text(path.read_text().replace('ask     = ""', 'ask = "Add lodash."'))
    with pytest.raises(InputError, match="pass_if"):
        load_probes(project.root, ())
    path.write_text(path.read_text().replace("pass_if = {}", "pass_if = { contains = 'pnpm' }"))
    assert [probe.drafted_by for probe in load_probes(project.root, ())] == ["a coding agent"]


def test_drafted_probes_measure_their_rule(project, monkeypatch):
    def script(request):
        if "<rule>" in request.text:
            return PLAIN
        return "pnpm add lodash" if "Use pnpm" in request.text else "npm install lodash"

    monkeypatch.setenv("OPENAI_API_KEY", "dummy")
    project.write("AGENTS.md", "- Use pnpm.\n")
    with Server(script) as server:
        project.write("rulerent.toml", "[prose]\n" + server.config())
        project.run("probes", "draft", "--yes", "--count", "1")
        assert project.ablate("--prose", "--yes").verdicts == {"use-pnpm": "load-bearing"}
