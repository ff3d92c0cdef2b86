"""Opens the cache of a project's policies."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager

from rulerent.core.digest import digest
from rulerent.experiments.cache.keys import context_key
from rulerent.experiments.cache.shelf import Shelf
from rulerent.experiments.cache.trials import TrialCache
from rulerent.experiments.cache.use import CacheUse
from rulerent.experiments.gating.committed_state import doubt_about_state, is_in_repository
from rulerent.policies.policy import Policy
from rulerent.project.project import Project
from rulerent.project.rules import PolicyRules
from rulerent.store.trials import SHOWN, TrialStore
from rulerent.workspace.scratch import Workspace

CacheOf = Callable[[PolicyRules, Policy], TrialCache | None]


@contextmanager
def open_cache(project: Project, workspace: Workspace, use: CacheUse | None) -> Iterator[CacheOf]:
    if use is None:
        yield lambda rules, policy: None
        return
    with closing(TrialStore(project.root)) as store:
        if use == "verify" and (doubt := doubt_about_state(project.root)):
            store.leave_alone(f"{SHOWN} is not used, since {doubt}")
        # Where git cannot say whether the cache came with the project, it holds for this very folder alone.
        home = None if is_in_repository(project.root) else project.root.stat().st_ino

        def cache_of(rules: PolicyRules, policy: Policy) -> TrialCache:
            context = context_key(project, rules, policy, workspace)
            context = digest(context, home) if home else context
            return TrialCache(Shelf(store, workspace, rules.config.name, context), use)

        yield cache_of
