"""`rulerent probes draft`."""

from argparse import Namespace

from rulerent.cli import output
from rulerent.cli.consent import terms_of
from rulerent.cli.model_flags import MODEL_FLAGS, refuse_flags
from rulerent.experiments.probes.draft import draft_probes
from rulerent.reports.probes import draft_document, draft_lines


def run(arguments: Namespace) -> int:
    if arguments.no_model:
        flags = {name: flag for name, flag in MODEL_FLAGS.items() if name != "outside"}
        refuse_flags(arguments, flags, "with --no-model")
    with output.progress() as progress:
        draft = draft_probes(
            arguments.folder,
            model=arguments.model,
            stubs=arguments.no_model,
            rule=arguments.rule,
            count=arguments.count,
            output=arguments.output,
            seed=arguments.seed,
            outside=arguments.outside,
            terms=terms_of(arguments),
            progress=progress,
        )
    output.show(arguments.json, draft_document(draft), draft_lines(draft))
    if refusal := draft.refusal:
        output.say("error", f"{refusal} [{refusal.slug}]")
        return refusal.exit_code
    return 0
