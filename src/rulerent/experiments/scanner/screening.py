"""What each rule's removal does, from groups where that is sound and from single removals where it is not."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import islice

from rulerent.core.case import Case
from rulerent.core.digest import digest
from rulerent.core.outcome import Decision, Outcome, Scored
from rulerent.core.rule import Direction, Rule
from rulerent.experiments.observations import Overlap
from rulerent.experiments.scanner.cuts import Cuts
from rulerent.experiments.scanner.detectors import Detectors
from rulerent.experiments.scanner.exceptions import try_exceptions
from rulerent.experiments.scanner.runs import Runs

_RULES_AN_AUDIT = 60
_FEWEST_AUDITS = 2
_MOST_MEDDLERS = 3
_QUICK_REPEATS = 1
_PASSES: Outcome = Scored(Decision.NOTHING)


class Screening:
    def __init__(self, runs: Runs, rules: Sequence[Rule]) -> None:
        self._runs, self._rules = runs, rules
        self._order = {case: index for index, case in enumerate(runs.cases)}
        reported = runs.names.all_of(mark for one in runs.control.outcomes.values() for mark in one.marks)
        exceptions = [rule for rule in rules if rule.direction is Direction.ALLOW and rule not in reported]
        # A rule that changes what others do stays in every group, and is removed alone.
        self._apart = {rule for rule in rules if rule.direction is Direction.REWRITE}
        self._detectors = self._separated(set(exceptions))
        self._exceptions = try_exceptions(runs, exceptions)
        # Where rules of an unknown engine act on each other, a finding that is let through may silence one.
        is_tangled = bool(self._apart) and runs.trials.rules.config.preset is None
        self.remove_alone(
            [rule for rule in rules if rule in self._apart or (is_tangled and rule in exceptions)]
        )
        self._credited: dict[Rule, list[Case]] = defaultdict(list)
        for case, trace in self._detectors.traces.items():
            if trace.sole and not trace.is_odd:
                self._credited[self._detectors.members(trace.sole)[0]].append(case)
        self._odd = {case for case, trace in self._detectors.traces.items() if trace.is_odd}
        self._odd.update(self._exceptions.odd)

    def remove_alone(self, rules: Sequence[Rule], stage: str = "removing rules alone") -> None:
        self._runs.without_each(stage, ([rule] for rule in rules))

    def outcomes(self, rule: Rule) -> dict[Case, Outcome]:
        """Without the rule: as seen, or else as the groups have shown. The other cases stay as they are."""
        passing = (case for case in self._credited.get(rule, ()) if case in self._runs.control.outcomes)
        known = dict.fromkeys(passing, _PASSES) | self._runs.alone(rule)
        return {case: known[case] for case in sorted(known, key=self._order.__getitem__)}

    def is_borne_out(self, rule: Rule, case: Case) -> bool:
        """Groups have shown the same change as the single removal, so chance did not bring it about."""
        is_excused = rule in self._exceptions.rules and case in self._exceptions.excused
        return case not in self._odd and (is_excused or case in self._credited.get(rule, ()))

    def surprise(self) -> str | None:
        """What went against the assumptions, if anything did. A flaky case is only left out."""
        if not self._steadily_odd():
            self.remove_alone(self._audited(), "auditing")
            self.compare()
        odd = self._steadily_odd()
        return f"case {odd[0].id} does not follow from the ids that its engine reports" if odd else None

    def compare(self) -> None:
        """Holds the single removals so far against what the groups have shown."""
        for rule in self._detectors.rules:
            credited = set(self._credited.get(rule, ()))
            for case, outcome in self._runs.alone(rule).items():
                if not isinstance(outcome, Scored) or self._moved(case, outcome) != (case in credited):
                    self._odd.add(case)

    def overlaps(self) -> list[Overlap]:
        needed: dict[Case, set[Rule]] = defaultdict(set)
        failing: set[Rule] = set()
        for rule in self._rules:
            for case, outcome in self.outcomes(rule).items():
                if not isinstance(outcome, Scored):
                    failing.add(rule)
                elif self._moved(case, outcome):
                    needed[case].add(rule)
        working = [rule for rule in self._rules if rule not in failing]
        found = [*self._among_detectors(working, needed), *self._among_exceptions(working, needed)]
        return sorted(found, key=lambda overlap: self._order[overlap.case])

    def _among_detectors(self, working: Sequence[Rule], needed: dict[Case, set[Rule]]) -> list[Overlap]:
        pool = [rule for rule in working if rule not in self._exceptions.rules]
        shared = [case for case in self._runs.cases if self._runs.flags(case) and case not in needed]
        traces = self._detectors.traces
        apart = {case: self._detectors.others[case] & self._apart for case in shared}
        # An id that names no rule may still be the work of some. Removing them all tells.
        bare = self._runs.without(pool, [case for case in shared if traces[case].backed]) if pool else {}
        unbacked = {case for case, one in bare.items() if isinstance(one, Scored) and not one.decision.flags}
        untold = {case for case, one in bare.items() if not (isinstance(one, Scored) or traces[case].shown)}
        unexplained = self._odd | {case for case in unbacked | untold if not apart[case]}
        found = Cuts(self._runs, [case for case in shared if case in unexplained], pool).overlaps()
        for case in (case for case in shared if case not in unexplained):
            shown = self._detectors.members(traces[case].shown)
            rules = (*shown, *(one for one in pool if one in apart[case]))
            is_cut = not traces[case].backed or case in unbacked
            if len(rules) > 1 or (rules and not is_cut):
                found.append(Overlap(case, rules, rules if is_cut else ()))
        return found

    def _among_exceptions(self, working: Sequence[Rule], needed: dict[Case, set[Rule]]) -> list[Overlap]:
        pool = [rule for rule in working if rule in self._exceptions.rules]
        excused = [case for case in self._exceptions.excused if case in self._runs.control.outcomes]
        found = Cuts(self._runs, [case for case in excused if case not in needed], pool).overlaps()
        # A case with two findings can need one entry for the first, and either of two for the second.
        busy = {rule for rules in needed.values() for rule in rules}
        idle = [rule for rule in pool if rule not in busy]
        if len(idle) > 1:
            found += Cuts(self._runs, [case for case in excused if case in needed], idle).overlaps()
        return found

    def _separated(self, exceptions: set[Rule]) -> Detectors:
        """Starts over whenever a rule turns out to be no plain detector, and keeps that one apart."""
        pool = [rule for rule in self._rules if rule not in exceptions]
        searches = _MOST_MEDDLERS
        while True:
            detectors = Detectors(self._runs, pool, self._apart)
            detectors.separate()
            found = detectors.returned
            odd = [case for case, trace in detectors.traces.items() if trace.shown & trace.cleared]
            if odd and searches and not found:
                searches -= 1
                self._runs.steady(odd, _QUICK_REPEATS)
                meddlers = (detectors.meddler(case) for case in odd if case in self._runs.control.outcomes)
                found = set(islice(filter(None, meddlers), 1))
            if not found:
                return detectors
            self._apart |= found

    def _moved(self, case: Case, outcome: Outcome) -> bool:
        return self._runs.control.moved(case, outcome)

    def _steadily_odd(self) -> list[Case]:
        self._runs.steady(self._odd)
        return [case for case in self._runs.cases if case in self._odd]

    def _audited(self) -> list[Rule]:
        """Seeded by their ids. One rule without a case of its own, and the rest with one."""
        shuffled = sorted(self._detectors.rules, key=lambda rule: digest("audit", rule.id))
        idle = [rule for rule in shuffled if rule not in self._credited][:1]
        credited = [rule for rule in shuffled if rule in self._credited]
        return [*idle, *credited][: max(_FEWEST_AUDITS, len(shuffled) // _RULES_AN_AUDIT)]
