"""Sweeps the rules that a change can affect. Their verdicts rest on all cases, as in any sweep."""

from collections.abc import Sequence
from dataclasses import replace

from rulerent.core.record import Affected, Since
from rulerent.experiments.assignment import Assignment
from rulerent.experiments.cache.use import CacheUse
from rulerent.experiments.conclusion import Swept
from rulerent.experiments.since.changes import Changes, changes_since
from rulerent.experiments.since.comparison import Unbounded, compare
from rulerent.experiments.since.helpers import require_same_helpers
from rulerent.experiments.since.reach import reach_of
from rulerent.experiments.sweeper import Sweeper


def sweep_since(
    sweeper: Sweeper, assignments: Sequence[Assignment], ref: str, cache: CacheUse, parts: bool
) -> tuple[list[Swept], Since]:
    changes = changes_since(sweeper.project.root, ref)
    swept: list[Swept] = []
    scopes = []
    for assignment in assignments:
        why_all = None
        try:
            found = _narrowly(sweeper, assignment, changes, cache, parts)
        except Unbounded as why:
            found, why_all = sweeper.sweep([assignment], cache, parts), str(why)
        swept += found
        affected = sum(len(one.results) for one in found)
        scopes.append(Affected(assignment.name, affected, len(assignment.wanted), why_all))
    return swept, Since(ref, changes.commit, tuple(scopes))


def _narrowly(
    sweeper: Sweeper, now: Assignment, changes: Changes, cache: CacheUse, parts: bool
) -> list[Swept]:
    difference = compare(sweeper.project, now, changes)
    require_same_helpers(sweeper, now, changes)
    # A few cases cannot vouch for the whole cache, and nor should they empty it.
    on_the_way = cache if cache == "trust" else None
    reach = reach_of(now, difference, lambda few: sweeper.sweep([few], on_the_way)[0].seen)
    wanted = [rule for rule in now.wanted if rule in reach.rules]
    # A gate passes nothing unmeasured, so it gets the baseline even so.
    if not wanted and cache == "trust":
        return []
    [swept] = sweeper.sweep([replace(now, wanted=wanted)], cache, parts)
    reach.check(swept.seen)
    return [swept]
