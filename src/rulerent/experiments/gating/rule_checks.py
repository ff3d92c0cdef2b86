"""What the gate asks of each rule. The first check that fails is the one reported."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace

from rulerent.core.gate import Breach
from rulerent.core.lock import EXCLUDED, NO_POLICY, UNREAD, LockedRule
from rulerent.core.verdict import Verdict, advice
from rulerent.experiments.gating.masking import masked
from rulerent.experiments.gating.pairing import pair
from rulerent.experiments.gating.sighting import Sighting
from rulerent.project.keep import Keep

_MEASURE = "`rulerent ablate --prose`, then `rulerent gate --record`"


def rule_breaches(today: Sequence[Sighting], recorded: Sequence[LockedRule], keep: Keep) -> Iterator[Breach]:
    pairing = pair(today, recorded)
    edited = pairing.edited()
    # Ids are made of a rule's words, so another rule may come to have one. `keep` meant the recorded rule.
    spoken_for = {entry for rule in recorded for entry in rule.kept or ()}
    # A lock may be without `kept`. An older rule that has moved on to `~2` shows the same.
    spoken_for |= {
        rule.id for seen, rule in pairing.same.items() if rule.id != seen.rule.id and not _keeping(seen, keep)
    }
    for seen in today:
        earlier = pairing.same.get(seen)
        entries = _keeping(seen, keep)
        is_kept = any(earlier or masked(entry) not in spoken_for for entry in entries)
        breach = _failed(seen) or _broken(seen, earlier) or _expired(seen, edited.get(seen))
        if breach:
            yield breach
        elif seen.rule.verdict is Verdict.LOAD_BEARING or is_kept:
            continue
        elif earlier is None:
            yield _untested(seen, entries, is_edited=seen in edited)
        elif earlier.verdict is Verdict.LOAD_BEARING:
            problem = f"It was load-bearing, and now {_standing(seen)}."
            yield seen.breach("no-longer-load-bearing", problem, _ways_out(seen))


def with_keep(seen: Sighting, keep: Keep) -> Sighting:
    """Notes the entries of `keep` that name it in full. A glob is meant for whatever it matches."""
    exact = sorted({masked(entry) for entry in _keeping(seen, keep) if entry in seen.names})
    return replace(seen, rule=replace(seen.rule, kept=tuple(exact) or None))


def _keeping(seen: Sighting, keep: Keep) -> list[str]:
    return keep.entries_for(keep_scope(seen), *seen.names, *seen.scopes)


def keep_scope(seen: Sighting) -> str | None:
    """An entry with no policy answers to the `keep` at the top alone. No policy has an empty name."""
    return None if seen.rule.kind == "prose" else seen.rule.policy or ""


def _failed(seen: Sighting) -> Breach | None:
    if seen.rule.verdict is not Verdict.INCONCLUSIVE:
        return None
    detail = ": ".join(filter(None, (seen.rule.reason, seen.note)))
    remedy = f"Fix the set-up. `{_ablate(seen)}` shows what failed."
    if seen.rule.kind == "entry" and seen.rule.reason == "indeterminate":
        # No set-up mends this: what the agent does with the call is not known.
        remedy = (
            f'Drop or simplify the case that `{_ablate(seen)}` shows; or add "{seen.rule.id}" to `exclude`.'
        )
    return seen.breach("inconclusive", f"Its measurement failed ({detail}).", remedy, can_loosen=False)


def _broken(seen: Sighting, earlier: LockedRule | None) -> Breach | None:
    if seen.rule.verdict is not Verdict.BROKEN or (earlier and earlier.verdict is Verdict.BROKEN):
        return None
    noun = "probes pass more often" if seen.rule.kind == "prose" else "cases come out better"
    remedy = f"Mend or delete it. `{_ablate(seen)}` shows the evidence."
    return seen.breach("newly-broken", f"It is broken: the {noun} without it.", remedy)


def _expired(seen: Sighting, edited_from: LockedRule | None) -> Breach | None:
    changes = seen.expired
    if edited_from and edited_from.sampled and not seen.rule.sampled:
        changes = ("text",)
    if not changes:
        return None
    problem = f"Its receipt has expired, since its {' and its '.join(changes)} changed."
    return seen.breach("expired-receipt", problem, f"Run {_MEASURE}.")


def _untested(seen: Sighting, entries: Sequence[str], *, is_edited: bool) -> Breach:
    """`entries` are those of `keep` that fit it, but were recorded for another rule."""
    code, state = ("edited-rule", "was edited") if is_edited else ("new-rule", "is new")
    problem = f"This rule {state}, and {_standing(seen)}."
    if not entries:
        return seen.breach(code, problem, _ways_out(seen))
    problem += f" `keep` has {entries[0]!r} for the rule that was recorded, not for this one."
    remedy = f"{_way_to_measure(seen)}; or delete it; or accept it with `rulerent gate --record --loosen`."
    return seen.breach(code, problem, remedy)


def _standing(seen: Sighting) -> str:
    rule = seen.rule
    if rule.reason == NO_POLICY:
        return "no policy measures it"
    if rule.reason == UNREAD:
        return "the file cannot be evaluated from here on, so its rules are unknown"
    if rule.reason == EXCLUDED:
        return f"`only` or `exclude` of policy {rule.policy!r} leaves it unmeasured"
    if rule.kind == "prose" and not rule.sampled:
        return "the lock holds no receipt for it"
    return f"it is unmeasured ({rule.reason})"


def _ways_out(seen: Sighting) -> str:
    name = json.dumps(seen.keep_as, ensure_ascii=False)
    to_keep = f"list it at the top of rulerent.toml: `keep = [{name}]`"
    return f"{_way_to_measure(seen)}; or delete it; or {to_keep}."


def _way_to_measure(seen: Sighting) -> str:
    rule = seen.rule
    if rule.reason == NO_POLICY:
        return 'Give it a case, in a [[policy]] with kind = "permissions"'
    if rule.reason == UNREAD:
        return "Write it as plain calls of prefix_rule"
    if rule.reason == EXCLUDED:
        return "Let the policy measure it"
    if rule.kind == "prose":
        return f"Show with a probe that it is load-bearing: run {_MEASURE}"
    if rule.reason == "no-case":
        return "Write a case (`rulerent cases suggest` drafts one)"
    return advice(rule.verdict, rule.reason).capitalize()


def _ablate(seen: Sighting) -> str:
    return f"rulerent ablate {'--prose ' if seen.rule.kind == 'prose' else ''}--rule {seen.rule.id}"
