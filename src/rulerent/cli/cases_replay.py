"""`rulerent cases replay`."""

from argparse import Namespace

from rulerent.cli import output
from rulerent.experiments.replay.run import replay
from rulerent.reports.replay import replay_document, replay_lines


def run(arguments: Namespace) -> int:
    with output.progress() as progress:
        result = replay(
            arguments.paths,
            arguments.folder,
            draft=arguments.draft,
            hooks=arguments.hooks,
            all_projects=arguments.all_projects,
            user=arguments.user,
            jobs=arguments.jobs,
            progress=progress,
        )
    output.show(arguments.json, replay_document(result), replay_lines(result))
    return 0
