"""Why no case was found for a rule. `likely-dead` is a claim, made only where nothing casts doubt."""

import re
from dataclasses import replace
from itertools import chain

from rulerent.core.outcome import Scored, answer
from rulerent.core.rule import Direction, Rule
from rulerent.core.suggestion import Status, Suggestion
from rulerent.experiments.suggest.attempts import Attempt
from rulerent.experiments.suggest.search import Search

_HOSTILE = 24
_MOST_BRANCHES = 60
_LOOKED_INTO = 4
_NUMBER = re.compile(r"[:=,(]\s*-?\d+(?:\.\d+)?\s*(?:[,)}\]]|$)", re.M)


class Diagnosis:
    def __init__(self, search: Search, rule: Rule) -> None:
        self._search, self._rule = search, rule
        self._trail = search.trails[rule]
        self._is_exception = rule.direction is Direction.ALLOW or (
            rule.shape != "branch" and any(not one.is_flagged for one in self._neighbours_cases())
        )

    def result(self) -> Suggestion:
        partners = [] if self._trail.found or self._trail.is_hopeless() else self._last_effort()
        tried = tuple(one.case for one in self._trail.attempts)
        base = Suggestion(self._search.trials.name, self._rule, Status.CONFIRMED, tried=tried)
        if (found := self._trail.found) and isinstance(found.without, Scored):
            return replace(base, case=found.case, without=found.without.decision)
        status, note = self._explained(bool(partners))
        names = tuple(one.id for one in partners) if status is Status.COVERED else ()
        return replace(base, status=status, note=note, partners=names)

    def _last_effort(self) -> list[Rule]:
        """Tries each branch, and then the edges where it may differ from the rules that cover it."""
        search, rule, attempts = self._search, self._rule, self._trail.attempts
        if not attempts:
            return []
        search.extend(rule, search.generator.everywhere(rule), _HOSTILE)
        for frame in search.homes(rule)[:2] or [attempts[0].candidate.frame]:
            branches = search.generator.branches(rule, frame) or []
            search.extend(rule, (branch[0] for branch in branches), _MOST_BRANCHES)
        for at, attempt in enumerate(self._likeliest_to_fire()):
            if self._trail.found:
                break
            pools = search.pools(rule, attempt.candidate)
            if partners := search.attempts.cover(
                rule, attempt.candidate, pools[: None if at < _LOOKED_INTO else 1]
            ):
                search.extend(
                    rule, search.generator.hostile(rule, attempt.candidate.frame, partners), _HOSTILE
                )
                return partners
        frame = next(chain(search.homes(rule), [attempts[0].candidate.frame]))
        search.extend(rule, search.generator.hostile(rule, frame, []), _HOSTILE // 2)
        return []

    def _likeliest_to_fire(self) -> list[Attempt]:
        homes = self._search.homes(self._rule)

        def remoteness(one: Attempt) -> tuple[bool, ...]:
            is_home = one.candidate.frame in homes
            return not one.entered(self._rule), one.is_flagged == self._is_exception, not is_home

        return sorted((one for one in self._trail.attempts if not one.failure), key=remoteness)[:_HOSTILE]

    def _explained(self, has_partners: bool) -> tuple[Status, str | None]:
        rule, attempts = self._rule, self._trail.attempts
        if not attempts:
            return Status.NO_INPUT, self._why_no_input()
        if moved := next((one for one in attempts if one.moves), None):
            return Status.NO_LABEL, f"{answer(moved.usual)} becomes {answer(moved.without)} without it"
        if rule.dead and not has_partners and self._search.trials.rules.is_permissions:
            return Status.LIKELY_DEAD, rule.dead
        if failed := next((one.failure for one in attempts if self._is_in_the_way(one, has_partners)), None):
            return Status.FAILED, f"{failed.reason}, {failed.detail}"
        if has_partners:
            return Status.COVERED, None
        scored = [one for one in attempts if not one.failure]
        if not self._search.attempts.reads_copy(rule, scored[0]):
            return Status.FAILED, f"the policy answers the same when {rule.file} is spoiled in the copy"
        if refusal := rule.dead or next(filter(None, map(_silenced_complaint, scored)), None):
            return Status.LIKELY_DEAD, refusal
        return self._of_silence(scored)

    def _of_silence(self, scored: list[Attempt]) -> tuple[Status, str]:
        homes = self._search.homes(self._rule)
        at_home = [one for one in scored if one.candidate.frame in homes] or scored
        is_entered = any(one.entered(self._rule) for one in scored)
        if self._search.trials.rules.is_permissions:
            if is_entered:
                return Status.COVERED, "the agent's own default decides alike"
            return Status.UNREACHED, "no generated call is known to be decided by it"
        if is_entered:
            return Status.UNREACHED, "its test holds, but no decision depends on it"
        # Only where every input is flagged does an exception have its chance on each.
        if self._is_exception and not all(one.is_flagged for one in at_home):
            return Status.UNREACHED, "no input was found that it matches and that another rule would flag"
        if not self._is_exception and all(one.is_flagged for one in at_home):
            return Status.UNREACHED, "something that is no rule of this policy flags each input first"
        if doubt := self._doubt():
            return Status.UNREACHED, doubt
        seen = ", though rules beside it fire on such inputs" if homes else ""
        return Status.LIKELY_DEAD, f"it never fired on inputs that match its pattern{seen}"

    def _doubt(self) -> str | None:
        """What the rule may need that no generated input has."""
        search, rule = self._search, self._rule
        if search.trials.rules.config.kind == "patterns":
            # Inputs come from a loose reading of the pattern, which the dialect need not share.
            return "no generated input is known to match it in the policy's dialect"
        context, has_witness = search.texts.context(rule), self._has_witness()
        branches = search.generator.branches(rule, self._trail.attempts[0].candidate.frame)
        if branches is None or len(branches) > _MOST_BRANCHES or len(rule.patterns) > 1:
            return "it tests more than the generated inputs are known to meet"
        if _NUMBER.search(rule.text.replace(rule.patterns[0], "")) and rule.shape != "branch":
            return "it carries a number, which may be a score or a threshold"
        if rule.shape in ("entry", "line", "file") and has_witness:
            return None
        if rule.shape != "branch":
            name = rule.id if rule.shape == "constant" else "".join(rule.scopes[-1:])
            is_unused = context.is_code and len(search.trials.rules.files) == 1 and context.uses_of(name) == 1
            return None if is_unused else "no rule beside it fired either, so the inputs may not reach it"
        if context.reads_state or context.is_nested(rule) or (context.near(rule) and not has_witness):
            return "it may depend on another test, or on files, git or the environment"
        return None

    def _has_witness(self) -> bool:
        """Whether inputs are seen to reach its list. One neighbour in an elaborate frame may be luck."""
        proven = self._search.proven(self._rule)
        frames = [one.frame for one in proven]
        return any(
            frames.count(one.frame) > 1 or one.frame in self._search.frames.plain(one.text) for one in proven
        )

    def _is_in_the_way(self, attempt: Attempt, has_partners: bool) -> bool:
        """A call of a shape that the policy was not written for may fail, and say nothing of the rule."""
        if not attempt.failure:
            return False
        if attempt.failure.reason == "flaky" or attempt.usual is not attempt.without:
            return attempt.failure.reason != "indeterminate" or not has_partners
        if all(one.failure for one in self._trail.attempts):
            return True
        if has_partners or self._search.trials.rules.is_permissions:
            return False
        shapes = {frame.shape for frame in self._search.homes(self._rule)}
        return not shapes or attempt.candidate.frame.shape in shapes

    def _why_no_input(self) -> str:
        if not self._rule.patterns:
            return "it has no pattern"
        if next(self._search.generator.likely(self._rule, []), None):
            return "each input is in the corpus already, or is a call that the agent would not ask about"
        return "no text was found that its pattern matches"

    def _neighbours_cases(self) -> list[Attempt]:
        proven = self._search.proven(self._rule)
        found = (trail.found for trail in list(self._search.trails.values()))
        return [one for one in found if one and one.candidate in proven]


def _silenced_complaint(attempt: Attempt) -> str | None:
    """What grep says of the rule's pattern."""
    usual, without = attempt.usual, attempt.without
    if not isinstance(usual, Scored) or not isinstance(without, Scored) or attempt.is_flagged:
        return None
    return next(
        (one for one in usual.complaints if without.complaints.count(one) < usual.complaints.count(one)), None
    )
