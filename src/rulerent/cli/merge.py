"""`rulerent merge`."""

from argparse import Namespace

from rulerent.cli import output
from rulerent.cli.sweep_gate import failures_of, warn_of_idle_limit
from rulerent.experiments.gating.committed_state import require_own_state
from rulerent.experiments.shards.merging import merge
from rulerent.project.root import find_root
from rulerent.reports.documents import sweep_document
from rulerent.reports.sweep import sweep_lines


def run(arguments: Namespace) -> int:
    warn_of_idle_limit(arguments)
    if arguments.gate and not arguments.shards:
        require_own_state(find_root(arguments.folder))
    sweep = merge(arguments.folder, shards=arguments.shards)
    failures = failures_of(sweep, arguments)
    output.show(arguments.json, sweep_document(sweep, failures), sweep_lines(sweep, failures))
    return 1 if failures else 0
