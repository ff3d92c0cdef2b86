"""`rulerent weigh`."""

from argparse import Namespace
from typing import Any

from rulerent.cli import output
from rulerent.cli.model_flags import MODEL_FLAGS, refuse_flags
from rulerent.core.weight import Weight
from rulerent.experiments.weighing import weigh
from rulerent.reports.weight import weight_lines
from rulerent.reports.weight_document import weight_document


def run(arguments: Namespace) -> int:
    chosen = {name: getattr(arguments, name) for name in ("agent", "user", "files", "by", "price", "family")}
    if arguments.calibrate:
        weight = _calibrated(arguments, chosen)
    else:
        flags = MODEL_FLAGS | {"yes": "--yes"}
        refuse_flags(arguments, flags, "without --calibrate. Add that, or leave it out")
        weight = weigh(arguments.folder, **chosen, tokenizer=arguments.tokenizer)
    output.show(arguments.json, weight_document(weight), weight_lines(weight))
    return 0


def _calibrated(arguments: Namespace, chosen: dict[str, Any]) -> Weight:
    from rulerent.cli.consent import terms_of
    from rulerent.experiments.calibration import calibrate

    refuse_flags(
        arguments, {"tokenizer": "--tokenizer"}, "with --calibrate, which asks a model. Leave one out"
    )
    with output.progress() as progress:
        return calibrate(
            arguments.folder,
            **chosen,
            model=arguments.model,
            outside=arguments.outside,
            terms=terms_of(arguments),
            progress=progress,
        )
