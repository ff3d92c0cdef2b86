"""One sweep on the real semgrep, which takes seconds to start."""

import pytest

pytestmark = pytest.mark.usefixtures("semgrep")
HEAD = "    languages: [python]\n    severity: ERROR\n    message: found\n"
RULES = f"""rules:
  - id: narrow
{HEAD}    patterns:
      - pattern: danger(...)
      - pattern-not: danger("fine")
  - id: wide
{HEAD}    pattern-either:
      - pattern: danger(...)
      - pattern: hazard(...)
  - id: unusable
{HEAD}    pattern: f(((
"""
TESTS = """
    # ruleid: narrow
    danger(x)
    # ok: narrow
    danger("fine")
    # ruleid: wide
    hazard(x)
    # todoruleid: wide
    peril(x)
"""


def test_its_test_files_are_a_corpus(project):
    project.write("rules/calls.yaml", RULES)
    project.write("tests/calls.py", TESTS)
    project.write("tests/notes.unknown", "# ok: wide\nhazard(x)\n")
    project.policy(kind="scanner", preset="semgrep", files=["rules/*.yaml"], corpus=["tests/*"])
    swept = project.ablate("--exhaustive")
    assert swept.verdicts == {
        "narrow": "unmeasured/redundant",
        "wide": "load-bearing",
        "unusable": "unmeasured/dead",
    }
    assert swept.rules["wide"]["lost"] == ["tests/calls.py:6"]
    [baseline] = swept.json["baselines"]
    # `wide` flags the line that is `ok: narrow`, which is no false alarm.
    assert baseline["precision"] == 100
    assert [one["reason"] for one in baseline["left_out"]] == ["indeterminate"]
