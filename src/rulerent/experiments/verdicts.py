"""From observations to a verdict. The first row that applies wins, and counts decide, never percentages."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from rulerent.core.record import Move, RuleResult
from rulerent.core.rule import Rule
from rulerent.core.verdict import Verdict
from rulerent.experiments.assignment import Assignment
from rulerent.experiments.observations import Observations, Overlap
from rulerent.stats.scores import change, moved_score
from rulerent.tokens.estimate import estimate_tokens


def judge(assignment: Assignment, seen: Observations) -> list[RuleResult]:
    """A result for each rule that is wanted."""
    return list(map(_Judge(assignment, seen).result, assignment.wanted))


def verdict_by_moves(moves: Sequence[Move], has_use: bool) -> tuple[Verdict, str | None, str | None]:
    """With its reason and note. `has_use` says that the rule or part also acts on a case that is right."""
    gained = any(move.gained for move in moves)
    if any(move.lost for move in moves):
        return Verdict.LOAD_BEARING, "mixed" if gained else None, None
    if gained:
        has_use = has_use or any(move.case.accepts(move.before) for move in moves)
        return Verdict.BROKEN, None if has_use else "no-case", None
    first = moves[0]
    return Verdict.UNMEASURED, "other-effect", f"{first.before} becomes {first.after} on {first.case.id}"


class _Judge:
    def __init__(self, assignment: Assignment, seen: Observations) -> None:
        self._policy, self._seen = assignment.policy, seen
        self._overlaps: dict[Rule, list[Overlap]] = defaultdict(list)
        for overlap in seen.overlaps:
            for rule in overlap.rules:
                self._overlaps[rule].append(overlap)
        shared = {overlap.case.id for overlap in seen.overlaps}
        self._right = {
            case.id for case, got in seen.baseline.decisions if case.id in shared and case.accepts(got)
        }

    def result(self, rule: Rule) -> RuleResult:
        seen, name = self._seen, self._policy.config.name
        result = RuleResult(name, rule, estimate_tokens(rule.text), Verdict.UNMEASURED, "no-case")
        if not seen.baseline.has_corpus:
            return replace(result, note="its policy has no corpus")
        moves, overlaps = seen.moves.get(rule, ()), self._overlaps[rule]
        lost = any(move.lost for move in moves)
        if failure := seen.failures.get(rule) or (None if lost else seen.blind_spots.get(rule)):
            return replace(result, verdict=Verdict.INCONCLUSIVE, reason=failure.reason, note=failure.detail)

        result = self._with_scores(result, moves)
        if moves:
            has_use = any(overlap.case.id in self._right for overlap in overlaps)
            verdict, reason, note = verdict_by_moves(moves, has_use)
            return replace(result, verdict=verdict, reason=reason, note=note)
        if dead := seen.refused.get(rule) or (None if any(one.cut for one in overlaps) else rule.dead):
            return replace(result, reason="dead", note=dead)
        return self._redundant(result, overlaps) if overlaps else result

    def _redundant(self, result: RuleResult, overlaps: list[Overlap]) -> RuleResult:
        partners = {other for overlap in overlaps for other in overlap.rules} - {result.rule}
        is_model = self._policy.config.kind == "permissions"
        other = "the agent's own default" if is_model else "code that is no rule"
        return replace(
            result,
            reason="redundant",
            note=None if all(overlap.cut for overlap in overlaps) else f"{other} decides its case too",
            partners=tuple(rule.id for rule in self._policy.rules if rule in partners),
        )

    def _with_scores(self, result: RuleResult, moves: Sequence[Move]) -> RuleResult:
        before = self._seen.baseline.score
        after = moved_score(before, moves)
        return replace(
            result,
            moves=tuple(moves),
            recall=after.recall,
            delta=change(before.recall, after.recall),
            precision_delta=change(before.precision, after.precision),
        )
