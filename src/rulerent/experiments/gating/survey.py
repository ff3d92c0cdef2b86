"""All that the gate looks at, gathered once."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cache
from operator import attrgetter
from pathlib import Path

from rulerent.core.errors import InputError
from rulerent.core.lock import Lock, LockedRule
from rulerent.core.receipt import Receipt
from rulerent.core.record import Baseline, RuleResult, Sweep
from rulerent.experiments.cache.use import CacheUse
from rulerent.experiments.gating.case_checks import locked_cases
from rulerent.experiments.gating.checkout import Checkout
from rulerent.experiments.gating.policy_rules import policy_sightings, uncovered_entries, unread_files
from rulerent.experiments.gating.scan_checks import Look, look_of
from rulerent.experiments.gating.sighting import Sighting
from rulerent.experiments.gating.sources import sources_of
from rulerent.experiments.progress import Progress
from rulerent.experiments.scanning import scan
from rulerent.project.config import Config, config_file, read_config
from rulerent.project.project import Project
from rulerent.project.root import CONFIG_NAME
from rulerent.project.rules import PolicyRules, resolve_rules

SweepAt = Callable[[Path, str | None], Sweep]


@dataclass
class Survey:
    has_prose: bool
    look: Look = field(default_factory=Look)
    rules: list[Sighting] = field(default_factory=list)
    baselines: list[Baseline] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    edited: list[str] = field(default_factory=list)

    @property
    def files(self) -> set[str]:
        """Those that the result rests on."""
        rules = {seen.rule.file for seen in self.rules} | {load.file for load in self.look.loads}
        return {CONFIG_NAME, *rules, *self.edited}

    def as_lock(self) -> Lock:
        return Lock(
            self.has_prose,
            tuple(sorted(baseline.policy for baseline in self.baselines)),
            tuple(sorted(self.look.ceilings, key=attrgetter("agent"))),
            tuple(sorted(self.look.loads, key=attrgetter("agent", "file", "tokens"))),
            tuple(sorted(self.look.errors, key=attrgetter("file", "code", "text", "hash"))),
            tuple(sorted((seen.rule for seen in self.rules), key=_order)),
            tuple(sorted(locked_cases(self.baselines), key=attrgetter("policy", "id", "hash"))),
        )


def take_survey(
    checkout: Checkout, lock: Lock, local: Iterable[Receipt], jobs: int | None, progress: Progress | None
) -> Survey:
    def sweep(home: Path, policy: str | None) -> Sweep:
        from rulerent.experiments.ablation import ablate

        use: CacheUse = "verify" if home == checkout.original else "refresh"
        return ablate(home, policy=policy, jobs=jobs, progress=progress, cache=use)

    # The copy may grow between one look and the next, and the project does not.
    once = cache(sweep)

    def sweep_at(home: Path, policy: str | None) -> Sweep:
        return (once if home == checkout.original else sweep)(home, policy)

    return checkout.look(lambda: _survey(checkout, lock, local, sweep_at))


def _survey(checkout: Checkout, lock: Lock, local: Iterable[Receipt], sweep_at: SweepAt) -> Survey:
    root = checkout.root
    config, file = read_config(root), config_file(root)
    survey = Survey(has_prose=bool(file and "prose" in file.data))
    try:
        survey.look = look_of(scan(root, user=False), root)
    except InputError as error:
        if error.slug != "no-agent-config" or not (config.policy or survey.has_prose):
            raise
    if config.policy:
        _measure(survey, checkout, config, sweep_at)
    survey.rules += uncovered_entries(root, survey.rules)
    survey.rules += unread_files(root)
    if survey.has_prose:
        from rulerent.experiments.gating.prose_rules import prose_sightings

        survey.rules += prose_sightings(root, lock.rules, local, survey.warnings)
    return survey


def _measure(survey: Survey, checkout: Checkout, config: Config, sweep_at: SweepAt) -> None:
    """A program may need what git does not hold, such as node_modules, so it is swept from the project."""
    homes = {
        one.name: checkout.root if one.kind == "permissions" else checkout.original for one in config.policy
    }
    for one in config.policy:
        checkout.require_own(sources_of(Project(homes[one.name]), one), homes[one.name], one.name)
    policies = [resolve_rules(homes[one.name], one) for one in config.policy]
    results: list[RuleResult] = []
    places = set(homes.values())
    batches: list[tuple[str | None, Path]] = [(None, places.pop())] if len(places) == 1 else [*homes.items()]
    for name, home in batches:
        sweep = sweep_at(home, name)
        results += sweep.rules
        survey.baselines += sweep.baselines
        survey.warnings += sweep.warnings
        survey.edited += sweep.edited
    survey.rules += policy_sightings(policies, results)
    survey.warnings += _unshared(checkout, policies, survey.baselines)


def _unshared(
    checkout: Checkout, policies: Iterable[PolicyRules], baselines: Iterable[Baseline]
) -> list[str]:
    files = {file.path for policy in policies for file in policy.files}
    files |= {case.file for baseline in baselines for case, _ in baseline.decisions}
    return [
        f"A policy uses {file}, which git would not commit, so another machine may get another answer."
        for file in sorted(filter(checkout.lacks, files))
    ]


def _order(rule: LockedRule) -> tuple[str, ...]:
    return rule.kind, rule.policy or "", rule.file, rule.id, rule.hash, rule.verdict
