"""Whether a command would work where the user means it to."""

from argparse import Namespace
from pathlib import Path

from rulerent.agents.launch import Launch
from rulerent.cli.output import warn
from rulerent.disk.inside import refuse_detour
from rulerent.disk.reading import is_folder
from rulerent.project.root import CONFIG_NAME, find_root

_PLACES_WRITTEN = ("output", "evidence", "draft", "study", "prompts")


def check_places(arguments: Namespace) -> None:
    _refuse_detours(arguments)
    _warn_of_outer_project(arguments.folder)


def _refuse_detours(arguments: Namespace) -> None:
    """A cloned repository may hold a link under the very name that its README tells you to write to."""
    for path in filter(None, (getattr(arguments, name, None) for name in _PLACES_WRITTEN)):
        refuse_detour(find_root(arguments.folder), arguments.folder / path)


def _warn_of_outer_project(folder: Path) -> None:
    """A worktree inside its main checkout finds that one's config, unless it has its own."""
    if not is_folder(folder):
        return
    launch = Launch.at(folder, find_root(folder))
    own = launch.git_root
    if own and own != launch.main_checkout and launch.root in own.parents:
        warn(
            f"This worktree has no {CONFIG_NAME}, so the project is {launch.root}, and its policies are the "
            f"ones in use. To measure the worktree's, copy {CONFIG_NAME} into it."
        )
