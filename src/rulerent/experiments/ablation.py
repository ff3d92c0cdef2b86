"""Exact ablation: each rule of each policy, taken out and tried on its cases."""

import difflib
from collections.abc import Sequence
from dataclasses import replace
from os import PathLike

from rulerent.core.receipt import Receipt
from rulerent.core.record import Baseline, RuleResult, Sweep
from rulerent.core.rule import Rule
from rulerent.corpus.placeholders import Placeholders
from rulerent.experiments.confirmation import confirm
from rulerent.experiments.control import Control, measure_control, require_answers
from rulerent.experiments.dead import refused_rules
from rulerent.experiments.instrument import check_reads_copy
from rulerent.experiments.parts.sweep import patterns_of, with_parts, with_parts_not_run
from rulerent.experiments.progress import Progress
from rulerent.experiments.receipts.basis import policy_bases
from rulerent.experiments.receipts.issuing import keep_receipts, policy_receipt
from rulerent.experiments.redundancy import Overlap, Redundancy
from rulerent.experiments.screening import Screening
from rulerent.experiments.suspects import Suspects
from rulerent.experiments.trials import Trials, open_trials
from rulerent.experiments.verdicts import Evidence, moves_of, unjudged
from rulerent.project.project import Project, require_rules, unknown_name
from rulerent.syntax.rule_file import RuleFile


def ablate(
    project: str | PathLike[str] = ".",
    *,
    rule: str | None = None,
    policy: str | None = None,
    exhaustive: bool = False,
    parts: bool = False,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> Sweep:
    """Gives a verdict for every rule, or for the one named. With `parts`, for their alternatives too."""
    opened = Project(project)
    policies = opened.policies(policy)
    require_rules(policies)
    if rule is not None:
        known = [one.id for each in policies for one in each.rules]
        policies = [each for each in policies if any(one.id == rule for one in each.rules)]
        if not policies:
            raise unknown_name("rule", rule, known)
    corpora = [opened.corpus(each) for each in policies]

    baselines: list[Baseline] = []
    results: list[RuleResult] = []
    receipts: list[Receipt] = []
    warnings = [warning for each in policies for file in each.files for warning in file.warnings]
    with open_trials(opened, policies, jobs, progress) as all_trials:
        for trials, corpus in zip(all_trials, corpora, strict=True):
            control = measure_control(trials, corpus.cases)
            wanted = [one for one in trials.rules.rules if rule in (None, one.id)]
            evidence = None
            if corpus.cases:
                evidence = _gather(
                    trials, control, opened.placeholders, wanted, exhaustive, single=rule is not None
                )
                found = [evidence.judge(one) for one in wanted]
            else:
                found = [unjudged(trials.name, one, "its policy has no corpus") for one in wanted]
            bases = policy_bases(trials.rules, corpus.cases)
            receipts += [policy_receipt(one, bases[one.rule.id]) for one in found]
            baselines.append(control.record(trials.name))
            warnings += [*corpus.warnings, *control.warnings]
            # Parts come last, so that their trials change nothing that is said of whole rules.
            if parts:
                found = _add_parts(found, trials, evidence, opened.placeholders, exhaustive, rule is not None)
            results += (
                found
                if rule is None
                else [replace(one, diff=_diff(trials.rules.file_of(one.rule), one.rule)) for one in found]
            )
    warnings += keep_receipts(opened.root, receipts)
    method = "exhaustive" if exhaustive else "screened"
    return Sweep(
        method,
        sum(trials.count for trials in all_trials),
        tuple(baselines),
        tuple(results),
        tuple(dict.fromkeys(warnings)),
    )


def _gather(
    trials: Trials,
    control: Control,
    placeholders: Placeholders,
    wanted: Sequence[Rule],
    exhaustive: bool,
    single: bool,
) -> Evidence:
    everything = trials.rules.rules
    suspects = Suspects(everything, control, placeholders, trials.watching)
    unparsable: dict[Rule, str] = {}
    if trials.policy.runs_program:
        check_reads_copy(trials, control, suspects)
        errors = {rule: trials.rules.file_of(rule).syntax_error(rule) for rule in everything}
        unparsable = {rule: error for rule, error in errors.items() if error}
    screening = Screening(trials, control, suspects, [rule for rule in everything if rule not in unparsable])
    wanted = [rule for rule in wanted if rule not in unparsable]

    overlaps: list[Overlap] = []
    refused: dict[Rule, str] = {}
    if single or exhaustive:
        screening.try_all(wanted)
    # One rule that loses a case has its verdict. Any other verdict depends on what the other rules do.
    if not single or not any(move.lost for rule in wanted for move in moves_of(trials, control, rule)):
        overlaps = _overlaps(trials, control, suspects, screening, screened=single or not exhaustive)
        refused = refused_rules(trials, control, screening.working())
    if trials.policy.runs_program:
        confirm(trials, control, suspects, wanted, overlaps)
        require_answers(trials, control)
        unparsable |= _refused_by_language(trials, control, wanted)
    return Evidence(trials, control, suspects, overlaps, unparsable, refused)


def _overlaps(
    trials: Trials, control: Control, suspects: Suspects, screening: Screening, screened: bool
) -> list[Overlap]:
    grouping = screening.try_suspects()
    if screened and (surprise := screening.try_the_rest(grouping)):
        control.warnings.append(f"Policy {trials.name!r} was swept exhaustively, since {surprise}.")
        screening.try_all(screening.working())
    require_answers(trials, control)
    return Redundancy(trials, control, suspects, grouping, screening.working()).overlaps()


def _add_parts(
    results: list[RuleResult],
    trials: Trials,
    evidence: Evidence | None,
    placeholders: Placeholders,
    exhaustive: bool,
    single: bool,
) -> list[RuleResult]:
    patterns = patterns_of(trials, [result.rule for result in results])
    if evidence is None or not patterns:
        return [with_parts_not_run(result, patterns, "its policy has no corpus") for result in results]
    if single and not evidence.overlaps:
        # A rule that loses a case needs no partners for its own verdict, but its parts do.
        control, suspects = evidence.control, evidence.suspects
        parsable = [rule for rule in trials.rules.rules if rule not in evidence.unparsable]
        screening = Screening(trials, control, suspects, parsable)
        evidence = replace(evidence, overlaps=_overlaps(trials, control, suspects, screening, screened=True))
    return with_parts(results, patterns, evidence, placeholders, exhaustive)


def _refused_by_language(trials: Trials, control: Control, rules: Sequence[Rule]) -> dict[Rule, str]:
    """The check that takes another program. It is spared where running the variant has proved as much."""

    def needs_check(rule: Rule) -> bool:
        language = trials.rules.file_of(rule).language
        shows = any(
            (known := trials.known(case, rule)) and control.moved(case, known) for case in control.outcomes
        )
        return bool(language and language.check_command and (shows or language.parses_as_it_runs))

    doubted = [rule for rule in rules if needs_check(rule)]
    errors = trials.each("checking syntax", trials.policy.syntax_error, doubted)
    return {rule: error for rule, error in zip(doubted, errors, strict=True) if error}


def _diff(file: RuleFile, rule: Rule) -> str:
    variant = file.without([rule])
    before, after = (file.decode(content).splitlines() for content in (file.content, variant or b""))
    target = "/dev/null" if variant is None else f"b/{file.path}"
    return "".join(
        f"{line}\n"
        for line in difflib.unified_diff(before, after, f"a/{file.path}", target, n=2, lineterm="")
    )
