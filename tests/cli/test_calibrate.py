import subprocess
import sys

import pytest
from servers import Raw, Says, Server, failure

from rulerent.core.errors import InputError, MeasurementError
from rulerent.experiments.calibration import calibrate
from rulerent.experiments.calls import Terms
from rulerent.experiments.weighing import weigh

TOOLS = "- Use pnpm, and never npm, to add a package.\n" * 20 + "- Run the tests before each commit."
STYLE = "Keep functions short. " * 30 + "Name them well."
YES = Terms(approve=True)


@pytest.fixture
def server(project):
    """It counts a token for each character."""
    (project.root / ".git").mkdir()
    project.write("CLAUDE.md", TOOLS)
    project.write(".claude/rules/style.md", STYLE)
    with Server(count=len) as server:
        project.write("rulerent.toml", "[prose]\n" + server.config())
        yield server


def counted(weight):
    return {file.path: file.size.tokens.mid for file in weight.files if not file.size.guessed}


@pytest.mark.parametrize(("kind", "api"), [("openai", "chat"), ("anthropic", "count")])
def test_files_are_counted_less_the_overhead_and_rules_are_scaled(project, server, kind, api):
    project.write("rulerent.toml", "[prose]\n" + server.config(kind))
    run = project.run("weigh", "--calibrate", "--yes", "--json")
    found = run.json
    assert [(file["tokens"], file["method"]) for file in found["files"]] == [
        (len(TOOLS), "counted"),
        (len(STYLE), "counted"),
    ]
    assert (found["total"]["tokens"], found["method"], found["complete"]) == (
        len(TOOLS + STYLE),
        "calibrated",
        True,
    )
    first = found["rules"][0]
    assert first["method"] == "scaled"
    assert first["band"][0] < first["chars"] < first["band"][1]
    assert first["tokens"] == pytest.approx(first["chars"], rel=0.15)
    assert [request.api for request in server.requests] == [api] * 4
    assert server.origin.removeprefix("http://") in run.stderr


def test_the_report_says_what_was_counted_and_a_second_run_is_free(project, server):
    calibrate(project.root, terms=YES)
    text = project.run("weigh", "--calibrate").stdout
    assert f"\n{len(TOOLS + STYLE):,} tokens (" in text
    assert "counted by openai:scripted" in text
    assert "It counted 2 of 2 files" in text
    assert len(server.requests) == 4


def test_the_files_are_those_of_the_configured_agent(project, server):
    project.write("AGENTS.md", STYLE)
    project.write("rulerent.toml", '[prose]\nagent = "codex"\n' + server.config())
    assert counted(calibrate(project.root, terms=YES)) == {"AGENTS.md": len(STYLE)}


def test_nothing_is_sent_without_a_yes(project, server):
    assert project.run("weigh", "--calibrate", "--json").slug == (2, "not-approved")
    assert server.requests == []


def test_a_file_from_outside_is_scaled_until_it_is_allowed(project, server, private_home):
    mine = private_home / ".claude/CLAUDE.md"
    mine.parent.mkdir()
    mine.write_text("My manager is called Zebedee.")
    (private_home / "notes.md").write_text("The office is in Zanzibar.")
    (project.root / ".claude/rules/link.md").symlink_to(private_home / "notes.md")
    weight = calibrate(project.root, terms=YES)
    assert not any("Z" in request.text for request in server.requests)
    assert weight.total.guessed
    assert weight.files[0].size.tokens.mid > weigh(project.root).files[0].size.tokens.mid
    assert f"--allow-file {mine}" in weight.calibration.warnings[0]
    assert counted(calibrate(project.root, terms=YES, outside=[mine]))[str(mine)] == len(mine.read_text())
    assert not any("Zanzibar" in request.text for request in server.requests)
    with pytest.raises(InputError, match="--allow-file"):
        calibrate(project.root, terms=YES, files=[mine])


@pytest.mark.parametrize(
    ("calls", "method", "files"), [(1, "estimate", []), (3, "calibrated", ["CLAUDE.md"])]
)
def test_at_a_cap_the_rest_stays_an_estimate(project, server, calls, method, files):
    weight = calibrate(project.root, terms=Terms(approve=True, max_calls=calls))
    assert (weight.method.kind, list(counted(weight))) == (method, files)
    assert (weight.calibration.spending.cap, len(server.requests)) == ("max-calls", calls)
    assert len(counted(calibrate(project.root, terms=YES))) == 2
    assert len(server.requests) == 4


def test_a_file_that_the_model_cannot_take_is_scaled_and_named(project, server):
    server.script = lambda request: failure(400, "Too long.") if "pnpm" in request.text else "OK"
    weight = calibrate(project.root, terms=YES)
    assert list(counted(weight)) == [".claude/rules/style.md"]
    assert weight.calibration.warnings == ("CLAUDE.md was not counted: HTTP 400: Too long.",)


def test_an_overhead_that_moves_widens_the_band(project, server):
    def script(request):
        drift = 40 if request.number == 1 else 0
        return Says("OK", usage={"prompt_tokens": len(request.text) + drift, "completion_tokens": 1})

    server.script = script
    tokens = calibrate(project.root, terms=YES).files[0].size.tokens
    assert tokens.low <= len(TOOLS) - 40
    assert len(TOOLS) <= tokens.high


@pytest.mark.parametrize(
    ("step", "words"),
    [
        (Says("OK", usage={"prompt_tokens": 100, "completion_tokens": 1}), "cannot be right"),
        (Raw(body={"choices": [{"message": {}, "finish_reason": "stop"}]}), "no token counts"),
        (failure(401), "401"),
    ],
)
def test_a_server_that_does_not_count_gives_no_figure(project, server, step, words):
    server.script = lambda _: step
    with pytest.raises(MeasurementError, match=words):
        calibrate(project.root, terms=YES)


def test_a_command_counts_only_if_it_reports_usage(project, server):
    script = "print(json.dumps(dict(text='', usage=dict(input=len(json.load(sys.stdin)['user']), output=0))))"
    project.write("model.py", f"import json, sys\n{script}")
    with pytest.raises(InputError, match="json = true"):
        calibrate(project.root, model="command:python3 model.py", terms=YES)
    project.write("rulerent.toml", '[prose]\nmodel = "command:python3 model.py"\noptions = { json = true }')
    assert calibrate(project.root, terms=YES).total.tokens.mid == len(TOOLS + STYLE)


@pytest.mark.parametrize(
    "flags",
    ["--model openai:x", "--yes", "--max-calls 0", "--allow-file x", "--calibrate --tokenizer t.json"],
)
def test_a_flag_that_would_do_nothing_is_refused(project, flags):
    assert project.run("weigh", "--json", *flags.split()).slug == (2, "usage")


def test_plain_weighing_loads_no_model():
    code = "import sys, rulerent.cli.weigh; assert not {'rulerent.models', 'sqlite3'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
