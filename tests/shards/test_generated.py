"""On generated policies, merged shards give the table of one sweep."""

import os
from unittest import mock

from hypothesis import given, settings
from hypothesis import strategies as st
from projects import Project
from sweep.generated import policies
from sweep.test_screening import run_in_process

import rulerent
from rulerent.reports.documents import sweep_document
from rulerent.workspace.process import Runner


@settings(max_examples=int(os.environ.get("RULERENT_EXAMPLES", 10)))
@given(policies, st.integers(2, 3))
def test_merged_shards_give_the_table_of_one_sweep(tmp_path_factory, policy, count):
    project = Project(tmp_path_factory.mktemp("policy") / "project")
    project.python_hook(policy.source, head="", warm=False)
    project.cases(
        flag=[policy.written(command) for command, wanted in policy.cases if wanted],
        ok=[policy.written(command) for command, wanted in policy.cases if not wanted],
    )
    with mock.patch.object(Runner, "run", run_in_process):
        for index in range(1, count + 1):
            rulerent.ablate_shard(project.root, shard=(index, count), jobs=1)
        sweeps = rulerent.merge(project.root), rulerent.ablate(project.root, jobs=1, cache="refresh")
    merged, whole = (sweep_document(sweep, None) for sweep in sweeps)
    for key in ("baselines", "rules"):
        assert merged[key] == whole[key], policy.source
