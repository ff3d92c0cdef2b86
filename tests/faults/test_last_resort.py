"""An exception that nobody foresaw."""

import json
import subprocess
import sys

import pytest

BUG = "import rulerent.experiments.gating.run as run; run.gate = lambda *_, **__: 1 / 0"
NO_RICH = "sys.modules['rich.text'] = None"


def broken(project, code):
    program = f"import sys\n{code}\nfrom rulerent.cli.main import main\nsys.exit(main())"
    argv = [sys.executable, "-c", program, "gate", "--json", "-C", project.root]
    return subprocess.run(argv, capture_output=True, text=True)


@pytest.mark.parametrize(("code", "said"), [(BUG, "ZeroDivisionError"), (NO_RICH, "ModuleNotFoundError")])
def test_it_gets_one_line_a_slug_and_an_exit_code_that_passes_nothing(project, monkeypatch, code, said):
    monkeypatch.delenv("RULERENT_TRACEBACK", raising=False)
    done = broken(project, code)
    assert (done.returncode, json.loads(done.stdout)["error"]["slug"]) == (3, "internal-error")
    [line] = done.stderr.splitlines()
    assert said in line and "RULERENT_TRACEBACK=1" in line


def test_the_traceback_can_be_had(project, monkeypatch):
    monkeypatch.setenv("RULERENT_TRACEBACK", "1")
    assert "in <lambda>" in broken(project, BUG).stderr
