"""`rulerent merge`."""

from argparse import Namespace

from rulerent.cli import output
from rulerent.experiments.gate import gate_failures
from rulerent.experiments.gating.committed_state import require_own_state
from rulerent.experiments.shards.merging import merge
from rulerent.project.root import find_root
from rulerent.reports.documents import sweep_document
from rulerent.reports.sweep import sweep_lines


def run(arguments: Namespace) -> int:
    if "max_unmeasured" in arguments and not arguments.gate:
        output.say("warning", "--max-unmeasured has no effect without --gate.")
    if arguments.gate and not arguments.shards:
        require_own_state(find_root(arguments.folder))
    sweep = merge(arguments.folder, shards=arguments.shards)
    failures = gate_failures(sweep, getattr(arguments, "max_unmeasured", 0)) if arguments.gate else None
    output.show(arguments.json, sweep_document(sweep, failures), sweep_lines(sweep, failures))
    return 1 if failures else 0
