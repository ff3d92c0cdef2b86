"""The command on a scripted engine that is a real process."""

import json
import os
import shutil
import sys
from pathlib import Path

import pytest
import scanner_engine
from projects import Project

RUN = "python3 -S engine.py {config} {cases} {report}"
RULES = [
    {"id": "alpha", "regex": "alpha"},
    {"id": "beta", "regex": "beta"},
    {"id": "wide", "regex": "beta|gamma", "role": "fallback"},
    {"id": "idle", "regex": "delta"},
]
VERDICTS = {
    "alpha": "load-bearing",
    "beta": "unmeasured/redundant",
    "wide": "load-bearing",
    "idle": "unmeasured/no-case",
}
SEMGREP = """
import json, os, sys
given = dict(word.split("=", 1) for word in sys.argv if "=" in word)
print("--x-rule-validation" in given, file=open(LOG, "a"), flush=True)
if "--x-rule-validation" in given and not KNOWS:
    sys.exit("semgrep scan: unknown option '--x-rule-validation'")
name, files = json.load(open(given["--config"]))["rules"][0]["id"], os.listdir()
found = [{"path": file, "check_id": name} for file in files]
with open(given["--output"], "w") as report:
    json.dump({"results": found, "errors": [], "paths": {"scanned": files}}, report)
"""


def scanner(project, run=RUN, rules=RULES, flag=("alpha", "beta", "gamma"), ok=("harmless",), **keys):
    shutil.copy(scanner_engine.__file__, project.root / "engine.py")
    project.write("rules.json", json.dumps({"rules": rules}, indent=1))
    return project.policy(**{"kind": "scanner", "files": ["rules.json"], "run": run, **keys}).cases(
        flag=flag, ok=ok
    )


def left_out(run):
    return json.dumps(run.json["baselines"][0]["left_out"])


@pytest.mark.parametrize(
    ("run", "results"),
    [
        (RUN, None),
        (f"{RUN} json", {"findings": "hits", "path": "at.file", "id": "check"}),
        (
            "python3 -S engine.py rules.json {cases} - jsonl",
            {"format": "jsonl", "path": "at.file", "id": "check"},
        ),
    ],
)
def test_reports_are_read_and_a_hidden_fallback_makes_its_rule_redundant(project, run, results):
    swept = scanner(project, run, results=results).ablate()
    assert swept.verdicts == VERDICTS
    assert swept.rules["beta"]["partners"] == ["wide"]
    assert not swept.json["warnings"]


def test_a_report_without_ids_gives_the_same_verdicts_by_single_removals(project):
    project.write("0000/taken", "The folder of the cases needs another name.")
    swept = scanner(project, f"{RUN} json", results={"findings": "hits", "path": "at.file"}).ablate()
    assert swept.verdicts == VERDICTS
    assert "swept exhaustively" in swept.json["warnings"][0]


@pytest.mark.parametrize("command", ["ablate", "bench"])
def test_an_engine_that_reads_the_original_is_refused(project, command, tmp_path):
    scanner(project, RUN.replace("{config}", f"'{project.root}/rules.json'"))
    assert project.run(command, "--json").slug == (3, "copy-not-read")


def test_one_unread_file_among_several_is_named(project):
    project.write("more.json", json.dumps({"rules": [{"id": "unread", "regex": "omega"}]}))
    run = scanner(project, files=["rules.json", "more.json"]).ablate()
    assert run.slug == (3, "copy-not-read")
    assert "more.json" in run.json["error"]["message"]


@pytest.mark.parametrize(
    "run",
    [
        "true {cases} {report}",
        "echo '[]' > {report}; : {cases}",
        """echo '{"version": "2.1.0", "runs": [{"results": []}]}' > {report}; : {cases}; exit 1""",
        """echo '{"version": "2.1.0", "runs": [{"results": null}]}' > {report}; : {cases}""",
        f"{RUN}; exit 2",
        f"{RUN}; kill -9 $$",
        "no-such-engine {cases}",
    ],
)
def test_an_engine_that_fails_scores_nothing(project, run):
    assert scanner(project, run).ablate().slug == (3, "baseline-failed")


def test_an_engine_that_hangs_is_stopped(project):
    run = scanner(project, "sleep 60; : {cases}", timeout=0.2).ablate()
    assert run.slug == (3, "baseline-failed")
    assert "timeout" in run.json["error"]["message"]


def test_what_an_engine_quotes_from_a_case_is_not_shown(project):
    scanner(project, f"{RUN} quotes").write("cases.jsonl", '{"input": "pin = hush-hush-42", "label": "flag"}')
    run = project.ablate()
    assert "cannot handle" in run.stdout
    assert "hush" not in run.stdout + run.stderr


def test_a_file_that_is_not_parsed_or_whose_name_matters_is_left_out(project):
    run = scanner(project, f"{RUN} looks-at-names", ok=["delta unparsable", "alpha swayed"]).ablate()
    assert "no-parse" in left_out(run) and "name of its file" in left_out(run)
    assert run.verdicts == VERDICTS | {"idle": "inconclusive/no-parse"}


def test_a_file_that_the_engine_never_opens_is_no_pass(project, tmp_path):
    (probe := tmp_path / "probe").write_text("x")
    os.utime(probe, (1, probe.stat().st_mtime))
    probe.read_text()
    if probe.stat().st_atime == 1:
        pytest.skip("this file system does not record reads")
    run = scanner(project, f"{RUN} skips-large", ok=["delta " * 30]).ablate()
    assert run.verdicts["idle"] == "inconclusive/indeterminate"


def test_the_last_rule_of_an_engine_that_wants_one_is_inconclusive(project):
    run = scanner(project, f"{RUN} wants-rules", RULES[:1]).ablate()
    assert run.verdicts == {"alpha": "inconclusive/crash"}


def test_a_payload_is_only_ever_the_content_of_a_file(project, tmp_path):
    mark = tmp_path / "ran"
    cases = [{"text": f"alpha $(touch {mark})", "path": "$(touch x) `y` 100%.txt"}]
    assert scanner(project, flag=cases).run("bench", "--json").json["baselines"][0]["recall"] == 100
    assert not mark.exists()


@pytest.mark.parametrize(
    "given",
    [
        {"text": "a", "path": "../a"},
        {"text": "a", "path": "/a"},
        {"text": "a", "path": ".semgrepignore"},
        {"text": "a", "line": 2},
        {"tool_name": "Read"},
    ],
)
def test_an_input_that_is_no_file_in_the_tree_is_refused(project, given):
    assert scanner(project, flag=[given]).ablate().slug == (2, "bad-input")


@pytest.mark.parametrize(
    "keys", [{"run": "scan ."}, {"results": {"file": "f"}}, {"results": {"id": "f"}}, {"suffix": "/x"}]
)
def test_bad_keys_are_refused(project, keys):
    assert scanner(project, **keys).ablate().slug == (2, "bad-config")


def test_the_other_commands_work_or_say_why_not(project):
    scanner(project, ok=["harmless", "delta"])
    assert project.run("cases", "suggest", "--json").slug == (2, "usage")
    assert "not in parts" in project.ablate("--parts").json["warnings"][0]
    assert project.ablate("--gate").status == 1
    assert project.run("report", "--json").status == 0
    patch = Project.run(project, "prune", "--include", "redundant").stdout
    assert '-   "id": "beta"' in patch and '-   "id": "wide"' not in patch
    assert project.run("gate", "--record", "--json").status in (0, 1)
    assert Path(project.root, "rulerent.lock").exists()


def test_a_case_is_not_left_out_for_good_because_another_brought_its_run_down(project):
    scanner(project).ablate()
    flag = ["alpha", "beta", "gamma", "delta"]
    assert "the scan failed" in project.cases(flag=[*flag, "fatal"], ok=["harmless"]).ablate().stdout
    assert project.cases(flag=flag, ok=["harmless"]).ablate().verdicts["idle"] == "load-bearing"


def test_a_report_that_cannot_be_read_is_named_though_findings_make_the_status_1(project):
    assert "no `results` table" in scanner(project, f"{RUN} json").ablate().json["error"]["message"]


@pytest.mark.parametrize("quirk", ["", "wants-rules"])
def test_twins_are_redundant_though_the_ids_in_the_report_name_no_rule(project, quirk):
    rules = [RULES[0], {"id": "twin", "regex": "alpha"}, RULES[3]]
    results = {"findings": "hits", "path": "at.file", "id": "at.file"}
    swept = scanner(project, f"{RUN} json {quirk}", rules, flag=["alpha"], results=results).ablate()
    assert (swept.verdicts["alpha"], swept.rules["alpha"]["partners"]) == ("unmeasured/redundant", ["twin"])


@pytest.mark.parametrize("knows_option", [True, False])
def test_semgrep_checks_the_untouched_rule_files_alone_where_it_can(project, tmp_path, knows_option):
    log, program = tmp_path / "log", tmp_path / "bin/semgrep"
    program.parent.mkdir()
    program.write_text(f"#!{sys.executable} -S\nLOG, KNOWS = {str(log)!r}, {knows_option}\n{SEMGREP}")
    program.chmod(0o755)
    scanner(project, None, preset="semgrep", env={"PATH": str(program.parent)})
    assert project.run("bench", "--json").json["baselines"][0]["left_out"] == []
    unchecked = ["False", "True", "True"] if knows_option else ["False", "True", "False", "False"]
    assert log.read_text().split() == unchecked
