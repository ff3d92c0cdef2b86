"""Whether a policy's program depends on a changed file that holds none of its rules."""

import re
from pathlib import Path, PurePosixPath

from rulerent.disk.inside import is_inside
from rulerent.experiments.assignment import Assignment
from rulerent.experiments.since.changes import Changes
from rulerent.experiments.since.comparison import Unbounded
from rulerent.experiments.sweeper import Sweeper
from rulerent.experiments.trials import open_trials
from rulerent.policies.policy import BatchPolicy, Variant
from rulerent.project.rules import PolicyRules
from rulerent.workspace.git import git_paths
from rulerent.workspace.layout import DROPPED
from rulerent.workspace.outside import CODE
from rulerent.workspace.sources import text_of, with_helpers


def require_same_helpers(sweeper: Sweeper, now: Assignment, changes: Changes) -> None:
    policy = now.policy
    others = {path for path in changes.paths if DROPPED.isdisjoint(path.split("/"))}
    others -= {file.path for file in (*policy.files, *policy.programs)}
    if policy.is_permissions and (links := [path for path in others if (changes.root / path).is_symlink()]):
        raise Unbounded(f"it may follow the link {min(links)}")
    if policy.config.kind in ("permissions", "patterns") or not others or not now.cases:
        return
    words = _words_of(policy, changes.root)
    # The hook may read its own corpus, but that is not worth a run of every case unless it names it.
    others -= {path for path in sweeper.project.own_files() if not _is_named(path, words)}
    # A test of whether a file is there leaves no trace on it, and nor does a look into a submodule.
    gone = others & changes.deleted
    unseen = gone | {path for path in others if path in changes.added or (changes.root / path).is_dir()}
    named = [path for path in unseen if _is_named(path, words)]
    if named := named or [path for path in gone if PurePosixPath(path).parent.name in words]:
        raise Unbounded(f"it may depend on {min(named)}")
    if others and (read := _read_among(others, sweeper, now)):
        raise Unbounded(f"it reads {min(read)}")


def _words_of(policy: PolicyRules, root: Path) -> set[str]:
    """Those of its command, its files and the helpers that they name."""
    config = policy.config
    texts = [config.run or "", *config.env.values()]
    texts += [config.settings, text_of(root / config.settings)] if config.settings else []
    texts += [file.decode(file.content) for file in (*policy.files, *policy.programs)]
    return set(re.findall(r"[\w.-]+", "\n".join(with_helpers(texts, root, git_paths(root, "ls-files")))))


def _is_named(path: str, words: set[str]) -> bool:
    file = PurePosixPath(path)
    modules = {part for word in words for part in word.split(".")} if path.endswith(CODE) else set()
    return file.name in words or file.stem in modules


def _read_among(paths: set[str], sweeper: Sweeper, now: Assignment) -> set[str]:
    """Runs each case once, on this machine, and sees which of the files are opened."""
    with open_trials(sweeper.project, [now.policy], sweeper.jobs, sweeper.progress) as [trials]:
        sweeper.used.append(trials)
        assert trials.workspace
        trials.workspace.fingerprint(paths)
        cases = [case for case in now.cases if trials.policy.applies(case)]
        if isinstance(trials.policy, BatchPolicy):
            trials.run_batch(cases, Variant())
        else:
            trials.each("looking for helpers", lambda case: trials.run(case, Variant()), cases)
        reached = [name.partition(" ") for name in trials.workspace.reached()]
    root = sweeper.project.root
    files = {path for kind, _, path in reached if kind == "file"}
    # What lies behind a link is not watched file by file.
    beyond = [root / path for kind, _, path in reached if kind == "outside"]
    return {path for path in paths if path in files or any(is_inside(place, root / path) for place in beyond)}
