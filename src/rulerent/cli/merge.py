"""`rulerent merge`."""

from argparse import Namespace

from rulerent.cli.sweep_result import show_sweep, warn_of_idle_limit
from rulerent.experiments.gating.committed_state import require_own_state
from rulerent.experiments.shards.merging import merge
from rulerent.project.root import find_root


def run(arguments: Namespace) -> int:
    warn_of_idle_limit(arguments)
    if arguments.gate and not arguments.shards:
        require_own_state(find_root(arguments.folder))
    return show_sweep(merge(arguments.folder, shards=arguments.shards), arguments)
