"""Mutation testing for AI agent config. These names are the Python interface; all else is private."""

# Nothing is imported here: under `python -m`, a project's own typing.py would run. See __main__.py.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from rulerent.core.errors import InputError, MeasurementError, RulerentError
    from rulerent.core.verdict import Verdict
    from rulerent.experiments.ablation import ablate
    from rulerent.experiments.bench import bench
    from rulerent.experiments.calibration import calibrate
    from rulerent.experiments.calls import Terms
    from rulerent.experiments.explanation import explain
    from rulerent.experiments.gate import gate_failures
    from rulerent.experiments.gating.run import gate
    from rulerent.experiments.listing import list_rules
    from rulerent.experiments.overview import overview
    from rulerent.experiments.probes.check import check_probes
    from rulerent.experiments.probes.draft import draft_probes
    from rulerent.experiments.prose.ablation import ablate_prose, plan_prose
    from rulerent.experiments.pruning.run import prune
    from rulerent.experiments.replay.run import replay
    from rulerent.experiments.scanning import scan
    from rulerent.experiments.shards.merging import merge
    from rulerent.experiments.shards.run import ablate_shard
    from rulerent.experiments.study.amendment import amend_study
    from rulerent.experiments.study.gathering import run_study
    from rulerent.experiments.study.registration import register_study
    from rulerent.experiments.study.scoring import score_study
    from rulerent.experiments.study.starting import new_study
    from rulerent.experiments.suggest.run import suggest
    from rulerent.experiments.weighing import weigh

__all__ = [
    "InputError",
    "MeasurementError",
    "RulerentError",
    "Terms",
    "Verdict",
    "ablate",
    "ablate_prose",
    "ablate_shard",
    "amend_study",
    "bench",
    "calibrate",
    "check_probes",
    "draft_probes",
    "explain",
    "gate",
    "gate_failures",
    "list_rules",
    "merge",
    "new_study",
    "overview",
    "plan_prose",
    "prune",
    "register_study",
    "replay",
    "run_study",
    "scan",
    "score_study",
    "suggest",
    "weigh",
]

_MODULES = {
    "InputError": "core.errors",
    "MeasurementError": "core.errors",
    "RulerentError": "core.errors",
    "Terms": "experiments.calls",
    "Verdict": "core.verdict",
    "ablate": "experiments.ablation",
    "ablate_prose": "experiments.prose.ablation",
    "ablate_shard": "experiments.shards.run",
    "amend_study": "experiments.study.amendment",
    "bench": "experiments.bench",
    "calibrate": "experiments.calibration",
    "check_probes": "experiments.probes.check",
    "draft_probes": "experiments.probes.draft",
    "explain": "experiments.explanation",
    "gate": "experiments.gating.run",
    "gate_failures": "experiments.gate",
    "list_rules": "experiments.listing",
    "merge": "experiments.shards.merging",
    "new_study": "experiments.study.starting",
    "overview": "experiments.overview",
    "plan_prose": "experiments.prose.ablation",
    "prune": "experiments.pruning.run",
    "register_study": "experiments.study.registration",
    "replay": "experiments.replay.run",
    "run_study": "experiments.study.gathering",
    "scan": "experiments.scanning",
    "score_study": "experiments.study.scoring",
    "suggest": "experiments.suggest.run",
    "weigh": "experiments.weighing",
}


def __getattr__(name: str) -> "Any":
    """Loaded on first use, so that a command does not pay for the others."""
    from importlib import import_module

    if name not in _MODULES:
        raise AttributeError(f"module 'rulerent' has no attribute {name!r}")
    return getattr(import_module(f"rulerent.{_MODULES[name]}"), name)
