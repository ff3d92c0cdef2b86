"""The parts of one policy's rules, once the rules themselves have their verdicts."""

from collections.abc import Sequence
from dataclasses import replace

from rulerent.core.case import Case
from rulerent.core.record import PartResult, RuleResult
from rulerent.core.rule import Rule
from rulerent.core.verdict import Verdict
from rulerent.corpus.placeholders import Placeholders
from rulerent.experiments.evidence import Evidence
from rulerent.experiments.parts.judge import Judge, Subject, not_run
from rulerent.experiments.parts.reach import Reach, reach_of
from rulerent.experiments.parts.reading import is_regex
from rulerent.experiments.parts.runs import Runs, Trial
from rulerent.experiments.repeats import USUAL_REPEATS
from rulerent.experiments.trials import Trials
from rulerent.policies.patterns.insertions import SPELLING
from rulerent.syntax.alternatives.finder import PatternFinder
from rulerent.syntax.alternatives.pattern import Pattern

_MANY_PARTS = 50
_REPEATS_OF_MANY = 2

Patterns = dict[Rule, list[Pattern]]


def patterns_of(trials: Trials, rules: Sequence[Rule]) -> Patterns:
    """Only the rules that have any. A permission entry is no regex, and nor is a hook's command."""
    if trials.rules.is_permissions:
        return {}
    config = trials.rules.config
    dialect = SPELLING[config.dialect] if config.kind == "patterns" else None
    files = [file for file in trials.rules.files if file.path != config.settings]
    finders = {file.path: PatternFinder(file, dialect) for file in files}
    found = {rule: finders[rule.file].patterns(rule) for rule in rules if rule.file in finders}
    return {rule: patterns for rule, patterns in found.items() if patterns}


def with_parts_not_run(result: RuleResult, patterns: Patterns, why: str) -> RuleResult:
    sure = [one for one in patterns.get(result.rule, ()) if one.certain or one.looks_like_regex]
    return replace(result, parts=tuple(not_run(part, why) for pattern in sure for part in pattern.parts))


def with_parts(
    results: Sequence[RuleResult],
    patterns: Patterns,
    evidence: Evidence,
    placeholders: Placeholders,
    exhaustive: bool,
) -> list[RuleResult]:
    trials, control = evidence.trials, evidence.control
    # Text in front of a pattern that grep refuses may cure it, and the trial would then be of another rule.
    spared = {
        result.rule: "its rule is dead"
        for result in results
        if result.reason == "dead" or (result.rule.dead and result.verdict is Verdict.INCONCLUSIVE)
    }
    if trials.rules.config.kind == "patterns":
        failures = evidence.observations(list(patterns)).failures
        spared |= dict.fromkeys(failures, "its rule's pattern could not be run")
    likely = {case: evidence.suspects.likely(case) for case in control.outcomes}
    reaches = {rule: reach_of(rule, evidence, likely) for rule in patterns if rule not in spared}
    runs = Runs(trials, control)

    def subjects_of(pair: tuple[Reach, Pattern]) -> list[Subject]:
        reach, pattern = pair
        if not is_regex(pattern, reach, runs, control):
            return []
        everything = list(control.outcomes)
        narrowed = everything if exhaustive else reach.near
        widened = everything if exhaustive else _widened(reach, pattern, runs, evidence)
        return [Subject(reach, pattern, part, widened if part.widens else narrowed) for part in pattern.parts]

    pairs = [(reach, pattern) for rule, reach in reaches.items() for pattern in patterns[rule]]
    subjects = [one for found in trials.each("reading patterns", subjects_of, pairs) for one in found]
    repeats = _REPEATS_OF_MANY if len(subjects) >= _MANY_PARTS and not exhaustive else USUAL_REPEATS
    verdicts = trials.each("removing parts", Judge(evidence, runs, placeholders, repeats).verdict, subjects)
    parts: dict[Rule, list[PartResult]] = {result.rule: [] for result in results}
    for subject, verdict in zip(subjects, verdicts, strict=True):
        parts[subject.reach.rule].append(verdict)
    return [
        with_parts_not_run(result, patterns, spared[result.rule])
        if result.rule in spared
        else replace(result, parts=tuple(parts[result.rule]))
        for result in results
    ]


def _widened(reach: Reach, pattern: Pattern, runs: Runs, evidence: Evidence) -> list[Case]:
    """A wider pattern may match any case. One that all such parts together leave alone is spared."""
    control = evidence.control
    widening = [part for part in pattern.parts if part.widens]
    return [
        case
        for case in (control.outcomes if widening else ())
        if case in reach.near or control.differs(case, runs.outcome(Trial(case).without(widening)))
    ]
