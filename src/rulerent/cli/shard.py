"""`rulerent ablate --shard`."""

from argparse import Namespace

from rich.text import Text

from rulerent.cli import output
from rulerent.cli.model_flags import MODEL_FLAGS, refuse_flags
from rulerent.core.counting import count
from rulerent.experiments.shards.files import shard_fields
from rulerent.experiments.shards.run import ablate_shard
from rulerent.reports.documents import failures_document
from rulerent.reports.layout import printable

_UNSPLIT = {"prose": "--prose", "parts": "--parts", "since": "--since"}


def run(arguments: Namespace) -> int:
    refuse_flags(arguments, _UNSPLIT | MODEL_FLAGS, "with --shard, which does not support it. Leave one out")
    with output.progress() as progress:
        done = ablate_shard(
            arguments.folder,
            shard=arguments.shard,
            output=arguments.output,
            rule=arguments.rule,
            policy=arguments.policy,
            exhaustive=arguments.exhaustive,
            cluster=arguments.cluster,
            jobs=arguments.jobs,
            progress=progress,
            cache="refresh" if arguments.no_cache else "verify",
        )
    shard = done.shard
    failures = ["a shard passes no gate: give --gate to `rulerent merge`"] if arguments.gate else None
    lines = [
        f"Shard {shard.index}/{shard.count}: {done.cases} of {count(done.all_cases, 'case')}, "
        f"{count(shard.trials, 'trial')}. Written to {done.path}",
        "A shard gives no verdicts. When all have run, `rulerent merge` prints them.",
        *(f"Gate failed: {failure}" for failure in failures or ()),
    ]
    document = {**shard_fields(shard), "gate": failures_document(failures)}
    output.show(arguments.json, document, [Text(printable(line)) for line in lines])
    return 1 if failures else 0
