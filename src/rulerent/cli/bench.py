"""`rulerent bench`."""

from argparse import Namespace

from rulerent.cli import output
from rulerent.experiments.bench import bench
from rulerent.reports.baseline import bench_lines
from rulerent.reports.documents import bench_document


def run(arguments: Namespace) -> int:
    with output.progress() as progress:
        result = bench(
            arguments.folder,
            policy=arguments.policy,
            min_recall=arguments.min_recall,
            min_precision=arguments.min_precision,
            jobs=arguments.jobs,
            progress=progress,
        )
    output.show(arguments.json, bench_document(result), bench_lines(result))
    return 1 if result.failures else 0
