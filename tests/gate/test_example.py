from gates import edit
from walk import failures, pruned_and_recorded

from rulerent.project.example import copy_example

GUARD = ".claude/hooks/guard.py"


def test_the_example_is_pruned_and_recorded_and_an_untested_rule_then_fails_the_gate(project):
    copy_example(project.root)
    patch = pruned_and_recorded(project, "--include", "redundant", "broken")
    changes = [line for line in patch.splitlines()[2:] if line.startswith(("-", "+"))]
    assert changes == [r'-    ("hard-reset", r"\bgit\s+reset\s+--hard\b"),']
    edit(project, GUARD, "DENY = [\n", 'DENY = [\n    ("shred-file", r"shred"),\n')
    assert failures(project) == [f"FAIL {GUARD}:9  shred-file  [new-rule]"]
