"""The rules of the policies, and the permission entries that no policy covers."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from rulerent.agents.claude import entries as claude
from rulerent.agents.claude.scopes import as_intended, read_settings
from rulerent.agents.codex import prefix as codex
from rulerent.agents.codex.rules import read_rules
from rulerent.agents.launch import Launch
from rulerent.core.lock import EXCLUDED, NO_POLICY, UNREAD, LockedRule, RuleKind
from rulerent.core.record import RuleResult
from rulerent.core.rule import Direction, Rule
from rulerent.core.verdict import Verdict
from rulerent.disk import inside
from rulerent.experiments.gating.checkout import relative
from rulerent.experiments.gating.masking import excerpt, masked, masked_id, storable
from rulerent.experiments.gating.sighting import Sighting
from rulerent.experiments.receipts.basis import short_hash
from rulerent.project.permission_files import ClaudeSettings, CodexRules
from rulerent.project.rules import PolicyRules
from rulerent.syntax.naming import Namer, slug


@dataclass(frozen=True)
class _Identity:
    """An entry's is the same with and without a policy, so that giving it one does not make it new."""

    kind: RuleKind
    text: str
    hash: str
    aliases: tuple[str, ...] = ()


def policy_sightings(policies: Sequence[PolicyRules], results: Sequence[RuleResult]) -> list[Sighting]:
    judged = {(result.policy, result.rule.id): result for result in results}
    found = []
    for policy in policies:
        for rule in policy.rules:
            result, seen = judged[policy.config.name, rule.id], _of_policy(policy, rule)
            verdict = replace(seen.rule, verdict=result.verdict, reason=result.reason)
            found.append(replace(seen, rule=verdict, note=result.note))
    # Policies may share a file, and what one leaves out is often another's.
    known = {(rule.file, rule.span) for policy in policies for rule in policy.rules}
    for policy in policies:
        for rule in policy.excluded:
            if (rule.file, rule.span) not in known:
                known.add((rule.file, rule.span))
                found.append(replace(_of_policy(policy, rule), scopes=rule.scopes))
    return found


def uncovered_entries(root: Path, covered: Sequence[Sighting]) -> list[Sighting]:
    launch, namer = Launch.at(root, root, user=False), Namer()
    spoken_for = Counter((inside.real(root / seen.rule.file), seen.rule.hash) for seen in covered)
    found = []
    for entry in _entries(launch):
        identity, place = _of_entry(entry), entry.place
        key = inside.real(root / place.file), identity.hash
        spoken_for[key] -= 1
        if spoken_for[key] < 0:
            name = namer.id_for(slug(entry.text if isinstance(entry, claude.Entry) else _prefix(entry)))
            found.append(_sighting(identity, None, name, relative(place.file, root), place.line, NO_POLICY))
    return found


def unread_files(root: Path) -> Iterator[Sighting]:
    """A file whose rules are not all known counts as one rule, or any could be added to it unseen."""
    for file in read_rules(Launch.at(root, root, user=False)):
        if doubt := file.doubt:
            identity = _Identity("entry", doubt.place.text, short_hash(file.content.splitlines()))
            path = relative(file.shown, root)
            yield _sighting(identity, None, f"unread-{slug(Path(path).stem)}", path, doubt.line, UNREAD)


def _entries(launch: Launch) -> Iterator[claude.Entry | codex.Entry]:
    for file in read_settings(launch):
        # The entries of a file with a stray comma are not new on the day that it is mended.
        yield from claude.entries_of(as_intended(file) if file.fault else file, launch)
    for rules in read_rules(launch):
        yield from rules.entries


def _of_policy(policy: PolicyRules, rule: Rule) -> Sighting:
    file = policy.file_of(rule)
    if isinstance(file, ClaudeSettings | CodexRules):
        identity = _of_entry(file.entries[rule])
    else:
        # A pattern that moves from the denied to the allowed is another rule.
        lines = [line.strip() for line in rule.text.splitlines()]
        identity = _Identity("code", rule.text, short_hash(lines, rule.direction is Direction.ALLOW))
    return _sighting(identity, policy.config.name, rule.id, rule.file, rule.line, EXCLUDED)


def _of_entry(entry: claude.Entry | codex.Entry) -> _Identity:
    if isinstance(entry, claude.Entry):
        text = f"{entry.list_name} {entry.text}"
        return _Identity("entry", text, short_hash("claude-code", text), (entry.text,))
    text = f"{entry.decision} {' '.join('|'.join(choices) for choices in entry.pattern)}"
    return _Identity("entry", text, short_hash("codex", entry.decision, entry.pattern))


def _prefix(entry: codex.Entry) -> str:
    return " ".join(word for choices in entry.pattern for word in choices)


def _sighting(identity: _Identity, policy: str | None, name: str, file: str, line: int, why: str) -> Sighting:
    rule = LockedRule(
        kind=identity.kind,
        policy=policy,
        file=storable(file),
        id=masked_id(name, identity.text),
        verdict=Verdict.UNMEASURED,
        reason=why,
        text=excerpt(identity.text),
        hash=identity.hash,
    )
    # Entries that differ in a `*` share an id, so the text is the surer name.
    telling = [alias for alias in identity.aliases if masked(alias) == alias]
    return Sighting(rule, line, (name, rule.id, *identity.aliases), next(iter(telling), rule.id))
