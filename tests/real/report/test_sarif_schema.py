"""The SARIF against the standard's schema, as Microsoft's own validator ships it."""

import json
import os
from dataclasses import replace
from pathlib import Path

import pytest
from jsonschema import ValidationError, validate

from rulerent.core.finding import Place
from rulerent.reports.sarif import sarif_report

SCHEMA = "node_modules/@microsoft/sarif-multitool-ts/assets/sarif-2.1.0.schema.json"


def test_the_log_is_valid(gathered):
    schema = json.loads(Path(os.environ["RULERENT_REAL_PREFIX"], SCHEMA).read_bytes())
    related = replace(gathered.findings[0], related=Place("a b.md", 0, ""))
    log = json.loads(sarif_report(replace(gathered, findings=(related,), omissions=("Left out.",))))
    results = log["runs"][0]["results"]
    assert {result["level"] for result in results} == {"error", "warning", "note"}
    validate(log, schema)
    results[0]["locations"][0]["physicalLocation"]["region"]["startLine"] = 0
    with pytest.raises(ValidationError):
        validate(log, schema)
