"""Records as JSON documents."""

from collections.abc import Sequence
from dataclasses import asdict

from rulerent.core.case import Case
from rulerent.core.errors import RulerentError
from rulerent.core.prose import PileRule
from rulerent.core.record import Baseline, Bench, ListedRule, Listing, RuleResult, Score, Sweep
from rulerent.core.rule import Rule
from rulerent.reports.format import Document
from rulerent.reports.parts import part_document, summary_document
from rulerent.stats.scores import hundredths


def error_document(error: RulerentError) -> Document:
    return {"error": {"slug": error.slug, "message": str(error), "file": error.file, "line": error.line}}


def listing_document(listing: Listing) -> Document:
    return {
        "rules": [*map(_rule, listing.rules), *map(pile_rule_document, listing.prose)],
        "excluded": [_rule(listed) for listed in listing.excluded],
        "warnings": listing.warnings,
    }


def bench_document(bench: Bench) -> Document:
    return {
        "complete": True,
        "trials": bench.trials,
        "baselines": [_baseline(baseline) for baseline in bench.baselines],
        "floors": failures_document(bench.failures),
        "warnings": bench.warnings,
    }


def sweep_document(sweep: Sweep, gate_failures: Sequence[str] | None) -> Document:
    parts = sweep.parts_summary
    return {
        "complete": True,
        "method": sweep.method,
        "trials": sweep.trials,
        "cached": sweep.cached,
        "engine_runs": sweep.engine_runs,
        "baselines": [_baseline(baseline) for baseline in sweep.baselines],
        "rules": [_result(result) for result in sweep.rules],
        "summary": sweep.summary,
        **({} if parts is None else {"parts_summary": summary_document(parts)}),
        "why_not_warm": sweep.why_not_warm,
        "since": sweep.since and asdict(sweep.since),
        "gate": failures_document(gate_failures),
        "warnings": sweep.warnings,
    }


def failures_document(failures: Sequence[str] | None) -> Document | None:
    return None if failures is None else {"passed": not failures, "failures": failures}


def _score(score: Score) -> Document:
    return {
        "cases": score.cases,
        "recall": hundredths(score.recall),
        "precision": hundredths(score.precision),
    }


def _case(case: Case) -> Document:
    return {"id": case.id, "file": case.file, "line": case.line, "label": case.label, "input": case.input}


def _baseline(baseline: Baseline) -> Document:
    return {
        "policy": baseline.policy,
        **_score(baseline.score),
        "families": [{"family": name, **_score(score)} for name, score in baseline.families.items()],
        "misses": [{**_case(case), "decision": decision} for case, decision in baseline.misses],
        "false_alarms": [{**_case(case), "decision": decision} for case, decision in baseline.false_alarms],
        "prompts": [{**_case(case), "decision": decision} for case, decision in baseline.prompts],
        "left_out": [
            {**_case(case), "reason": why.reason, "detail": why.detail} for case, why in baseline.left_out
        ],
    }


def _rule(listed: ListedRule) -> Document:
    return _placed(listed.rule) | {
        "policy": listed.policy,
        "tokens": listed.tokens,
        "scopes": listed.rule.scopes,
    }


def pile_rule_document(rule: PileRule) -> Document:
    return _placed(rule) | {"policy": None, "tokens": rule.tokens, "scopes": rule.sections}


def _placed(rule: Rule | PileRule) -> Document:
    return {"id": rule.id, "file": rule.file, "line": rule.line, "end_line": rule.end_line, "text": rule.text}


def _result(result: RuleResult) -> Document:
    document = {
        **_rule(result),
        "verdict": result.verdict,
        "reason": result.reason,
        "note": result.note,
        "partners": result.partners,
        "lost": result.lost,
        "gained": result.gained,
        "recall": hundredths(result.recall),
        "delta": hundredths(result.delta),
        "precision_delta": hundredths(result.precision_delta),
    }
    if result.parts is not None:
        document["parts"] = [part_document(part) for part in result.parts]
    if result.diff is not None:
        moved = [{**_case(move.case), "before": move.before, "after": move.after} for move in result.moves]
        document |= {"diff": result.diff, "moved": moved}
    return document
