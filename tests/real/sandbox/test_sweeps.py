"""Each command that runs a policy does so in the sandbox, and finds what it finds without."""

import json
import os
import shutil

import pytest
from clusters import Cluster
from real.scanners.conftest import gitleaks, semgrep
from replay.logs import claude, write

from rulerent.experiments.trials import open_trials
from rulerent.policies.policy import Variant
from rulerent.project.project import Project
from rulerent.store.receipts import read_receipts

__all__ = ["gitleaks", "semgrep"]

VERDICTS = {"sudo": "load-bearing", "mkfs": "unmeasured/no-case", "hello": "broken/no-case"}
WORDS = list(VERDICTS)
HOOKS = {
    "python3 -S guard.py": f"""
        import re, sys
        text = sys.stdin.read()
        DENY = {WORDS}
        for pattern in DENY:
            if re.search(pattern, text):
                sys.exit(2)
        """,
    # The answer comes through a child that outlives the script.
    "bash guard.sh": f"""
        exec > >(tee -a ~/.claude/log)
        git rev-parse --verify -q work >/dev/null || exit 3
        text=$(cat)
        DENY=({" ".join(map(repr, WORDS))})
        for pattern in "${{DENY[@]}}"; do
          if [[ $text =~ $pattern ]]; then echo '{{"decision": "block", "reason": "no"}}'; exit; fi
        done
        """,
    "node guard.js": f"""
        const text = require("fs").readFileSync(0, "utf8");
        const DENY = [{", ".join(f"/{word}/" for word in WORDS)}];
        if (DENY.some((pattern) => pattern.test(text))) process.exit(require("two"));
        """,
}


def with_cases(project):
    return project.cases(flag=["sudo ls"], ok=["hello"])


def at_top(project, line):
    file = project.root / "rulerent.toml"
    file.write_text(f"{line}\n{file.read_text()}")


@pytest.fixture
def trace(tmp_path):
    """Made by any trial that runs outside the sandbox."""
    return tmp_path / "trace"


def telltale(project, trace, words=WORDS, **keys):
    checks = "".join(f"if [[ $text == *{word}* ]]; then exit 2; fi\n" for word in words)
    project.write("guard.sh", f"touch '{trace}' 2>/dev/null\ntext=$(cat)\n{checks}")
    return with_cases(project).policy(files=["guard.sh"], run="bash guard.sh", **keys)


@pytest.mark.parametrize("run", HOOKS)
def test_verdicts_are_those_of_a_plain_sweep(project, monkeypatch, run):
    if not shutil.which(run.split()[0]):
        pytest.skip("its interpreter is not installed")
    project.write(run.split()[-1], HOOKS[run])
    project.write("node_modules/two/index.js", "module.exports = 2;")
    with_cases(project).policy(files=[run.split()[-1]], run=run)
    plain = project.ablate()
    receipts = read_receipts(project.root)
    monkeypatch.setenv("RULERENT_SANDBOX", "1")
    swept = project.ablate()
    assert swept.verdicts == VERDICTS
    assert (swept.rules, swept.json["warnings"]) == (plain.rules, plain.json["warnings"])
    assert swept.json["trials"] > 0
    assert all(one.basis != receipts[key].basis for key, one in read_receipts(project.root).items())
    assert project.ablate().json["trials"] == 0


def test_gitleaks(project, gitleaks):
    project.write("leaks.toml", "".join(f"[[rules]]\nid = '{word}'\nregex = '{word}'\n" for word in WORDS))
    with_cases(project).policy(kind="scanner", preset="gitleaks", files=["leaks.toml"], sandbox=True)
    assert project.ablate().verdicts == VERDICTS


def test_semgrep(project, semgrep):
    rule = {
        "id": "sudo",
        "languages": ["regex"],
        "severity": "ERROR",
        "message": "no",
        "pattern-regex": "sudo",
    }
    project.write("rules.yaml", json.dumps({"rules": [rule]}))
    with_cases(project).policy(kind="scanner", preset="semgrep", files=["rules.yaml"], sandbox=True)
    # One run of the engine, since each takes seconds.
    opened = Project(project.root)
    with open_trials(opened, opened.policies(), 1, None) as [trials]:
        outcomes = trials.run_batch(opened.corpus(trials.rules).cases, Variant())
    assert [one.decision.flags for one in outcomes] == [True, False]


def test_a_report_is_not_read_through_a_link(project, tmp_path):
    (tmp_path / "private").write_text("[]")
    project.write("rules.yaml", "rules:\n  - id: sudo\n    regex: sudo\n")
    run = f"cat {{cases}}/* {{config}}; ln -s '{tmp_path}/private' {{report}}"
    with_cases(project).policy(
        kind="scanner", files=["rules.yaml"], run=run, results={"path": "f"}, sandbox=True
    )
    assert "no report" in project.run("bench", "--json").json["error"]["message"]


def test_the_file_cannot_switch_off_the_variable_in_any_command(project, trace, tmp_path, monkeypatch):
    telltale(project, trace, sandbox=False)
    monkeypatch.setenv("RULERENT_SANDBOX", "1")
    log = write(tmp_path / "log.jsonl", claude(project.root, "sudo ls"))
    for words in (
        "ablate --shard 1/2",
        "bench",
        "cases suggest",
        f"cases replay {log}",
        "prune --json",
        "gate --record",
    ):
        run = project.run(*words.split())
        assert (run.status in (0, 1), trace.exists()) == (True, False), (words, run.stderr)
    monkeypatch.delenv("RULERENT_SANDBOX")
    project.run("bench")
    assert trace.exists()


def test_the_key_at_the_top_holds_for_every_policy(project, trace):
    telltale(project, trace, ["sudo"], name="closed", sandbox=True)
    project.policy("open", files=["guard.sh"], run=f"touch '{trace}-open' 2>/dev/null; bash guard.sh")
    at_top(project, "sandbox = true")
    assert len(project.run("bench", "--json").json["baselines"]) == 2
    assert not list(trace.parent.glob("trace*"))


def test_a_sweep_may_hold_both_sorts(project, trace):
    project.write("guard.sh", "text=$(cat)\nif [[ $text == *sudo* ]]; then exit 2; fi\n")
    for name in ("open", "closed"):
        run = f"touch '{trace}-{name}' 2>/dev/null; bash guard.sh"
        project.policy(name, files=["guard.sh"], run=run, sandbox=name == "closed")
    swept = with_cases(project).ablate()
    assert [(rule["policy"], rule["verdict"]) for rule in swept.json["rules"]] == [
        ("open", "load-bearing"),
        ("closed", "load-bearing"),
    ]
    assert [path.name for path in trace.parent.glob("trace*")] == ["trace-open"]


def test_a_worker_uses_it_too(project, trace, tmp_path):
    pytest.importorskip("distributed")
    telltale(project, trace, ["sudo"], sandbox=True)
    with Cluster(tmp_path / "cluster") as cluster:
        cluster.add_workers()
        assert list(project.ablate("--cluster", cluster.address).verdicts.values()) == ["load-bearing"]
    assert not trace.exists()


@pytest.mark.parametrize("fault", ["missing", "macOS", "at once", "later"])
def test_without_a_working_bubblewrap_nothing_is_run_or_judged(project, trace, tmp_path, monkeypatch, fault):
    # Status 1 would flag the case.
    telltale(project, trace, kind="command", flags_by="exit", sandbox=True)
    good_runs = 4 if fault == "later" else 0
    wrapper = tmp_path / "tools/bwrap"
    wrapper.parent.mkdir()
    if fault == "missing":
        monkeypatch.setenv("PATH", str(wrapper.parent))
    elif fault == "macOS":
        monkeypatch.setattr("rulerent.workspace.sandbox.sys", type("System", (), {"platform": "darwin"}))
    else:
        wrapper.write_text(
            f"#!/bin/sh\necho >> $0.runs\n[ $(wc -l < $0.runs) -le {good_runs} ] || set -- --bind /none /x "
            f'"$@"\nexec {shutil.which("bwrap")} "$@"\n'
        )
        wrapper.chmod(0o755)
        monkeypatch.setenv("PATH", f"{wrapper.parent}{os.pathsep}{os.environ['PATH']}")
    assert project.ablate().slug == (3, "no-sandbox")
    assert not trace.exists()
