"""What removal would show, read off the matrix."""

from collections import defaultdict
from collections.abc import Iterator

from rulerent.core.case import Case
from rulerent.core.counting import count
from rulerent.core.errors import MeasurementError
from rulerent.core.outcome import Decision, Unscored
from rulerent.core.record import Move
from rulerent.core.rule import Rule
from rulerent.experiments.assignment import Assignment
from rulerent.experiments.observations import Observations, Overlap, baseline_of, resting_on
from rulerent.policies.patterns.matrix import Matrix, sides

_MOST_NAMED = 5


class Reading:
    def __init__(self, matrix: Matrix, assignment: Assignment) -> None:
        self.matrix, self.assignment = matrix, assignment
        self._cases, self._measured = assignment.cases, set(assignment.policy.rules)
        everything = range(len(self._cases))
        self.rows = everything if assignment.exhaustive else matrix.rows
        """The cases that a rule may bear on, by index."""
        self.usual: list[Decision | Unscored] = [Decision.NOTHING] * len(everything)
        for place in self.rows:
            self.usual[place] = matrix.decision(place)

    def observations(self) -> Observations:
        decisions: list[tuple[Case, Decision]] = []
        left_out: list[tuple[Case, Unscored]] = []
        for case, usual in zip(self._cases, self.usual, strict=True):
            if isinstance(usual, Unscored):
                left_out.append((case, usual))
            else:
                decisions.append((case, usual))
        if not decisions:
            raise self._nothing_scored(*left_out[0])
        baseline, wanted = baseline_of(self.assignment.name, decisions, left_out), self.assignment.wanted
        if not wanted:
            return Observations(baseline, warnings=self._warnings())
        moves, blind_spots = self._removals()
        # Cases that are alike in this say the same of the same rules.
        overlaps: dict[object, Overlap] = {}
        for overlap, usual in self.overlaps():
            overlaps.setdefault((overlap.rules, overlap.cut, overlap.case.accepts(usual)), overlap)
        failures = {rule: why for rule in wanted if (why := self.matrix.failures.get(rule))}
        dead = self.matrix.dead & self._measured
        refused = {rule: why for rule, why in self.matrix.refused.items() if rule in dead}
        return Observations(
            baseline, moves, list(overlaps.values()), failures, blind_spots, refused, self._warnings()
        )

    def overlaps(self) -> Iterator[tuple[Overlap, Decision]]:
        for place in self.rows:
            usual, matching = self.usual[place], self.matrix.matching.get(place, ())
            if len(matching) < 2:
                continue
            flags, excuses = sides(matching)
            # An exception acts only where there is something to excuse.
            acting = excuses if flags and excuses else flags
            rules = tuple(rule for rule in acting if rule in self._measured)
            if len(acting) > 1 and rules and isinstance(usual, Decision):
                yield Overlap(self._cases[place], rules, rules if len(rules) == len(acting) else ()), usual

    def near(self, place: int) -> list[Rule]:
        """The rules that match a case, or may."""
        return self.matrix.near(place, self.assignment.policy.rules)

    def _removals(self) -> tuple[dict[Rule, list[Move]], dict[Rule, Unscored]]:
        moves: dict[Rule, list[Move]] = defaultdict(list)
        blind_spots: dict[Rule, Unscored] = {}
        wanted = set(self.assignment.wanted)
        for place in self.rows:
            case, usual = self._cases[place], self.usual[place]
            near = [rule for rule in self.near(place) if rule in wanted]
            if isinstance(usual, Unscored):
                blind_spots |= {rule: resting_on(case, usual) for rule in near if rule not in blind_spots}
                continue
            for rule in self.assignment.wanted if self.assignment.exhaustive else near:
                after = self.matrix.decision(place, (rule,))
                if isinstance(after, Unscored):
                    detail = f"without it, case {case.id} rests on {after.detail}"
                    blind_spots.setdefault(rule, Unscored(after.reason, detail))
                elif after is not usual:
                    moves[rule].append(Move(case, usual, after))
        return dict(moves), blind_spots

    def _warnings(self) -> list[str]:
        config = self.assignment.policy.config
        refused = self.matrix.refused
        failed = {rule: why.detail for rule, why in self.matrix.failures.items()}
        warnings = []
        if refused:
            warnings.append(
                f"The {config.dialect} dialect refuses {count(len(refused), 'pattern')} of policy "
                f"{config.name!r}, which is measured as if they were not there: {_named(refused)}."
            )
        if failed:
            warnings.append(
                f"Policy {config.name!r} has {count(len(failed), 'pattern')} whose matches are not all "
                f"known, and a case that rests on one is left out: {_named(failed)}."
            )
        return warnings

    def _nothing_scored(self, case: Case, why: Unscored) -> MeasurementError:
        return MeasurementError(
            f"Policy {self.assignment.name!r} gave no answer to any case, so nothing was measured. On "
            f"{case.file}:{case.line}: {why.reason}, {why.detail}. Mend the pattern, or name it in `skip`.",
            slug="baseline-failed",
        )


def _named(reasons: dict[Rule, str]) -> str:
    rules = sorted(reasons, key=lambda rule: (rule.file, rule.span))
    shown = "; ".join(
        f"{rule.id} at {rule.file}:{rule.line} ({reasons[rule]})" for rule in rules[:_MOST_NAMED]
    )
    return shown + (f"; and {len(rules) - _MOST_NAMED} more" if len(rules) > _MOST_NAMED else "")
