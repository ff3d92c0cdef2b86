"""From trials to a verdict. The first row that applies wins, and counts decide, never percentages."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from rulerent.core.outcome import Scored, Unscored
from rulerent.core.record import Move, RuleResult
from rulerent.core.rule import Rule
from rulerent.core.verdict import Verdict
from rulerent.experiments.control import Control
from rulerent.experiments.redundancy import Overlap, is_unknown
from rulerent.experiments.suspects import Suspects
from rulerent.experiments.trials import Trials
from rulerent.stats.scores import change, score
from rulerent.tokens.estimate import estimate_tokens


def unjudged(policy: str, rule: Rule, note: str | None = None) -> RuleResult:
    return RuleResult(policy, rule, estimate_tokens(rule.text), Verdict.UNMEASURED, "no-case", note)


def moves_of(trials: Trials, control: Control, rule: Rule) -> list[Move]:
    outcomes = ((case, usual.decision, trials.known(case, rule)) for case, usual in control.outcomes.items())
    return [
        Move(case, before, after.decision)
        for case, before, after in outcomes
        if isinstance(after, Scored) and after.decision is not before
    ]


@dataclass(frozen=True)
class Evidence:
    trials: Trials
    control: Control
    suspects: Suspects
    overlaps: Sequence[Overlap]
    unparsable: Mapping[Rule, str]
    refused: Mapping[Rule, str]

    def judge(self, rule: Rule) -> RuleResult:
        result = unjudged(self.trials.name, rule)
        moves = moves_of(self.trials, self.control, rule)
        lost, gained = any(move.lost for move in moves), any(move.gained for move in moves)
        if failure := self._failure(rule) or (None if lost else self._blind_spot(rule)):
            return replace(result, verdict=Verdict.INCONCLUSIVE, reason=failure.reason, note=failure.detail)

        result = self._with_scores(result, moves)
        overlaps = [overlap for overlap in self.overlaps if rule in overlap.rules and self._stands(overlap)]
        if lost:
            return replace(result, verdict=Verdict.LOAD_BEARING, reason="mixed" if gained else None)
        if gained:
            acts_on = [*(overlap.case for overlap in overlaps), *(move.case for move in moves)]
            has_use = any(case.accepts(self.control.outcomes[case].decision) for case in acts_on)
            return replace(result, verdict=Verdict.BROKEN, reason=None if has_use else "no-case")
        if moves:
            return replace(
                result,
                reason="other-effect",
                note=f"{moves[0].before} becomes {moves[0].after} on {moves[0].case.id}",
            )
        if dead := self.refused.get(rule) or (
            None if any(overlap.cut for overlap in overlaps) else rule.dead
        ):
            return replace(result, reason="dead", note=dead)
        if overlaps:
            partners = {other for overlap in overlaps for other in overlap.rules} - {rule}
            other = "code that is no rule" if self.trials.policy.runs_program else "the agent's own default"
            note = None if all(overlap.cut for overlap in overlaps) else f"{other} decides its case too"
            return replace(
                result,
                reason="redundant",
                note=note,
                partners=tuple(other.id for other in self.trials.rules.rules if other in partners),
            )
        return result

    def _failure(self, rule: Rule) -> Unscored | None:
        if rule in self.unparsable:
            return Unscored("no-parse", self.unparsable[rule])
        outcomes = (self.trials.known(case, rule) for case in self.control.outcomes)
        failed = next((outcome for outcome in outcomes if isinstance(outcome, Unscored)), None)
        return failed and replace(failed, detail=f"without it: {failed.detail}")

    def _blind_spot(self, rule: Rule) -> Unscored | None:
        """A case that was left out, and that might have shown the rule at work."""
        for case in self.control.cases:
            why = self.control.left_out.get(case)
            if why and (rule in self.suspects.matching(case) or not rule.patterns):
                return replace(why, detail=f"rests on case {case.id}, which was left out")
        return None

    def _stands(self, overlap: Overlap) -> bool:
        if overlap.case not in self.control.outcomes or not overlap.cut:
            return overlap.case in self.control.outcomes
        outcome = self.trials.without(overlap.case, overlap.cut)
        return isinstance(outcome, Scored) or is_unknown(outcome)

    def _with_scores(self, result: RuleResult, moves: list[Move]) -> RuleResult:
        decisions = dict(self.control.decisions())
        before = score(decisions.items())
        after = score((decisions | {move.case: move.after for move in moves}).items())
        return replace(
            result,
            moves=tuple(moves),
            recall=after.recall,
            delta=change(before.recall, after.recall),
            precision_delta=change(before.precision, after.precision),
        )
