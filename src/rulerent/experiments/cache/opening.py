"""Opens the cache of a project's policies."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from rulerent.experiments.cache.keys import context_key
from rulerent.experiments.cache.shelf import Shelf
from rulerent.experiments.cache.trials import TrialCache
from rulerent.experiments.cache.use import CacheUse
from rulerent.policies.policy import Policy
from rulerent.project.project import Project
from rulerent.project.rules import PolicyRules
from rulerent.store.trials import SHOWN, TrialStore
from rulerent.workspace.git import GitError, git_paths
from rulerent.workspace.scratch import Workspace

CacheOf = Callable[[PolicyRules, Policy], TrialCache | None]


@contextmanager
def open_cache(project: Project, workspace: Workspace, use: CacheUse | None) -> Iterator[CacheOf]:
    if use is None:
        yield lambda rules, policy: None
        return
    with closing(TrialStore(project.root)) as store:
        if use == "verify" and _is_committed(project.root):
            # Whoever wrote the commit could have written the outcomes.
            store.leave_alone(f"git tracks {SHOWN}, so it is not used. Remove it from the repository.")

        def cache_of(rules: PolicyRules, policy: Policy) -> TrialCache:
            context = context_key(project, rules, policy, workspace)
            return TrialCache(Shelf(store, workspace, rules.config.name, context), use)

        yield cache_of


def _is_committed(root: Path) -> bool:
    with suppress(GitError):
        return bool(git_paths(root, "ls-files", "--", SHOWN, f"{SHOWN}-wal"))
    return False
