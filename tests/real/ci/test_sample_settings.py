"""Public settings files, from $RULERENT_SAMPLES or `../shared/samples` beside the checkout."""

import json
import os
from pathlib import Path

import pytest
from walk import failures, pruned_and_recorded

FOLDER = Path(os.environ.get("RULERENT_SAMPLES") or Path(__file__).parents[4] / "shared" / "samples")
SAMPLES = sorted(FOLDER.glob("*.settings*.json"))


@pytest.mark.skipif(not SAMPLES, reason=f"no samples in {FOLDER}")
@pytest.mark.parametrize("sample", SAMPLES, ids=lambda path: path.name)
def test_a_real_file_is_pruned_and_recorded_and_a_new_entry_then_fails_the_gate(project, sample):
    path = project.write(".claude/settings.json", "")
    path.write_bytes(sample.read_bytes())
    patch = pruned_and_recorded(project)
    assert bool(patch) == (path.read_bytes() != sample.read_bytes())
    assert project.run("prune").stdout == ""
    assert failures(project) == []
    settings = json.loads(path.read_bytes())
    settings["permissions"].setdefault("allow", []).append("Bash(terraform apply *)")
    path.write_text(json.dumps(settings, indent=2))
    assert [line.split()[2:] for line in failures(project)] == [["bash-terraform-apply", "[new-rule]"]]
