"""The files that differ from a commit, as git sees them."""

import os
import posixpath
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from rulerent.core.errors import InputError
from rulerent.workspace.git import GitError, edited_paths, git, git_paths, untracked


@dataclass(frozen=True)
class Changes:
    """Paths start from the project. Those of the repository that lie outside it begin with `..`."""

    root: Path
    commit: str
    paths: frozenset[str]
    """Edited, added or deleted, whether committed or not."""
    added: frozenset[str]

    @property
    def deleted(self) -> set[str]:
        return {path for path in self.paths if not os.path.lexists(self.root / path)}

    def held_then(self, paths: Collection[str]) -> set[str]:
        """Of the others, nothing is known: they are new, or git ignores them."""
        return (
            set(git_paths(self.root, "ls-tree", "--name-only", self.commit, "--", *paths)) if paths else set()
        )

    def content_then(self, path: str) -> bytes:
        if path not in self.paths:
            return (self.root / path).read_bytes()
        return git(self.root, "cat-file", "blob", f"{self.commit}:./{path}")


def changes_since(root: Path, ref: str) -> Changes:
    """From where this branch left `ref`, as a pull request shows them."""
    try:
        top = Path(os.fsdecode(git(root, "rev-parse", "--show-toplevel").removesuffix(b"\n")))
        # By git's own spelling: on a disk that ignores case, `root` may have another.
        prefix = os.fsdecode(git(root, "rev-parse", "--show-prefix").removesuffix(b"\n"))
        commit = git(root, "merge-base", "--end-of-options", ref, "HEAD").decode().strip()
        edited = edited_paths(top, commit)
        added = [*(path for path, how in edited.items() if how == "A"), *untracked(top)]
    except GitError as error:
        why = str(error) or "it shares no commit with HEAD"
        raise InputError(
            f"--since cannot compare with {ref!r} ({why}), so nothing was measured. Name a branch or commit "
            "of this repository; a shallow clone needs its history fetched first.",
            slug="bad-ref",
        ) from None

    def from_root(paths: list[str]) -> frozenset[str]:
        return frozenset(posixpath.relpath(f"/{path}", f"/{prefix}") for path in paths)

    return Changes(root, commit, from_root([*edited, *added]), from_root(added))
