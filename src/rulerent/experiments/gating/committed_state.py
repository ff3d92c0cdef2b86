"""Whether `.rulerent/` came with the repository. Whoever wrote the commit could have written any outcome."""

from pathlib import Path

from rulerent.core.errors import InputError
from rulerent.store.folder import FOLDER_NAME
from rulerent.workspace.git import GitError, git_paths, is_repository


def is_in_repository(root: Path) -> bool:
    return any(map(is_repository, (root, *root.parents)))


def doubt_about_state(root: Path) -> str | None:
    """Why no gate may rest on the working state, with the way out."""
    if not (root / FOLDER_NAME).is_dir() or not is_in_repository(root):
        return None
    # On a disk that ignores case, `.Rulerent` is the same folder. A submodule is listed by its bare name.
    try:
        names = [name for name in git_paths(root, "ls-files") if name.casefold().split("/")[0] == FOLDER_NAME]
    except GitError as error:
        return f"git cannot say whether {FOLDER_NAME}/ is committed ({error}). Make `git status` work."
    if names := [name for name in names if not name.endswith("/.gitignore")]:
        return f"git tracks {names[0]}. Remove {FOLDER_NAME}/ from the repository, and delete it."
    return None


def require_own_state(root: Path) -> None:
    if doubt := doubt_about_state(root):
        message = f"No gate rests on results that may have come with the repository: {doubt}"
        raise InputError(message, slug="committed-state")
