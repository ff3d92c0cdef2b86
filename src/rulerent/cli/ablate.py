"""`rulerent ablate`."""

from argparse import Namespace

from rulerent.cli import output
from rulerent.cli.model_flags import MODEL_FLAGS, refuse_flags
from rulerent.cli.sweep_result import failures_of, show_sweep, warn_of_idle_limit
from rulerent.experiments.cache.use import CacheUse


def run(arguments: Namespace) -> int:
    if arguments.shard:
        from rulerent.cli import shard

        return shard.run(arguments)
    refuse_flags(arguments, {"output": "--output"}, "without --shard. Redirect the output instead")
    warn_of_idle_limit(arguments)
    return _prose(arguments) if arguments.prose else _policies(arguments)


def _policies(arguments: Namespace) -> int:
    from rulerent.experiments.ablation import ablate

    refuse_flags(arguments, MODEL_FLAGS, "without --prose. Add that, or leave it out")
    with output.progress() as progress:
        sweep = ablate(
            arguments.folder,
            rule=arguments.rule,
            policy=arguments.policy,
            exhaustive=arguments.exhaustive,
            parts=arguments.parts,
            jobs=arguments.jobs,
            progress=progress,
            cache=_cache_use(arguments),
            since=arguments.since,
            cluster=arguments.cluster,
        )
    return show_sweep(sweep, arguments, hints=not arguments.rule)


def _cache_use(arguments: Namespace) -> CacheUse:
    if arguments.no_cache:
        return "refresh"
    return "verify" if arguments.gate else "trust"


def _prose(arguments: Namespace) -> int:
    from rulerent.cli.consent import terms_of
    from rulerent.experiments.gating.committed_state import require_own_state
    from rulerent.experiments.prose.ablation import ablate_prose, plan_prose
    from rulerent.project.root import find_root
    from rulerent.reports.plan import plan_document, plan_lines
    from rulerent.reports.prose import prose_lines
    from rulerent.reports.prose_document import prose_document

    refuse_flags(arguments, {"policy": "--policy", "exhaustive": "--exhaustive"}, "on prose. Leave it out")
    refuse_flags(arguments, {"since": "--since"}, "on prose, where stored replies are reused. Leave it out")
    refuse_flags(arguments, {"parts": "--parts"}, "on prose, which has no regexes. Leave it out")
    refuse_flags(arguments, {"no_cache": "--no-cache"}, "on prose. Another --seed draws fresh replies")
    refuse_flags(
        arguments, {"jobs": "--jobs", "cluster": "--cluster"}, "on prose. Set `concurrency` under [prose]"
    )
    chosen = {name: getattr(arguments, name) for name in ("model", "rule", "pack", "outside")}
    if arguments.plan:
        refuse_flags(arguments, {"gate": "--gate"}, "with --plan, which measures nothing. Leave one out")
        plan = plan_prose(arguments.folder, **chosen)
        output.show(
            arguments.json, {"plan": plan_document(plan), "warnings": plan.warnings}, plan_lines(plan)
        )
        return 0
    if arguments.gate:
        require_own_state(find_root(arguments.folder))
    with output.progress() as progress:
        sweep = ablate_prose(
            arguments.folder, **chosen, seed=arguments.seed, terms=terms_of(arguments), progress=progress
        )
    failures = failures_of(sweep, arguments)
    output.show(arguments.json, prose_document(sweep, failures), prose_lines(sweep, failures))
    return 1 if failures else 0
