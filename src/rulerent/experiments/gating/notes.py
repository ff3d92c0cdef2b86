"""What a passing gate does not vouch for."""

from collections.abc import Iterator

from rulerent.core.counting import count, few
from rulerent.core.lock import NO_POLICY, Lock, LockedRule
from rulerent.core.verdict import Verdict
from rulerent.experiments.gating.pairing import pair
from rulerent.experiments.gating.rule_checks import keep_scope
from rulerent.experiments.gating.survey import Survey
from rulerent.project.keep import Keep

_MOST_NAMES = 5


def notes_on(survey: Survey, lock: Lock) -> Iterator[str]:
    rules = [seen.rule for seen in survey.rules]
    if not (any(one.has_corpus for one in survey.baselines) or any(rule.sampled for rule in rules)):
        yield (
            "No rule is measured: the gate checks for new rules, errors from `scan` and tokens. "
            "A [[policy]] with cases, or [prose] with probes, measures them."
        )
    elif uncovered := sum(rule.reason == NO_POLICY for rule in rules):
        yield f"Permission entries that no policy measures, known by their text alone: {uncovered:,}."
    if survey.look.guards and not any(rule.kind == "code" for rule in rules):
        yield "No policy names your hooks, so the rules inside them are not checked. `rulerent init` helps."
    if older := [seen.rule.id for seen in survey.rules if seen.older_pile]:
        yield f"Measured under an older pile, and still counted: {few(older, _MOST_NAMES)}."
    if missed := [rule.id for rule in pair(survey.rules, lock.rules).gone if _would_be_missed(rule)]:
        yield f"Deleted or edited, and no case says whether they are missed: {few(missed, _MOST_NAMES)}."
    for baseline in survey.baselines:
        if wrong := sum(not case.accepts(got) for case, got in baseline.decisions):
            yield f"Policy {baseline.policy!r} gets {count(wrong, 'case')} wrong. See `rulerent bench`."
        if baseline.left_out:
            yield f"Policy {baseline.policy!r} has no score on {count(len(baseline.left_out), 'case')}."


def stray_warnings(survey: Survey, keep: Keep) -> list[str]:
    known: dict[str | None, list[str]] = {None: [], **{one.policy: [] for one in survey.baselines}}
    for seen in survey.rules:
        known.setdefault(keep_scope(seen), []).extend((*seen.names, *seen.scopes))
    return [
        f"`keep` in rulerent.toml has {entry!r}, which names no rule. Correct or remove it."
        for entry in keep.strays(known)
    ]


def _would_be_missed(rule: LockedRule) -> bool:
    """A load-bearing rule of a policy has its cases to speak for it."""
    if rule.kind == "prose":
        return rule.verdict is Verdict.LOAD_BEARING
    is_denial = rule.kind == "entry" and rule.text.startswith(("deny ", "forbidden "))
    return is_denial and rule.verdict is Verdict.UNMEASURED
