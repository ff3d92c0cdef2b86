"""A receipt from an earlier release stands, whatever keys a policy has gained since."""

import json

import pytest


@pytest.mark.parametrize(("keys", "stands"), [({}, True), ({"warm": False}, True), ({"timeout": 5}, False)])
def test_the_hash_of_a_policy_is_that_of_the_first_release(project, keys, stands):
    project.write("list.txt", "kilo\n")
    project.policy(kind="command", files=["list.txt"], run="grep -f list.txt", **keys).cases(flag=["kilo"])
    project.ablate()
    [receipt] = json.loads((project.root / ".rulerent/receipts.json").read_text())["receipts"]
    assert receipt["basis"]["rule"] == "a2b486550958"
    assert (receipt["basis"]["context"] == "731dfc99404c") == stands
