"""A sweep of prose as JSON."""

from collections.abc import Sequence
from dataclasses import asdict

from rulerent.core.effect import Arm
from rulerent.core.outcome import Unscored
from rulerent.core.prose import ProseResult, ProseSweep, Sample
from rulerent.reports.documents import failures_document, pile_rule_document
from rulerent.reports.format import Document
from rulerent.reports.plan import spending_document
from rulerent.stats.scores import hundredths, rounded


def prose_document(sweep: ProseSweep, gate_failures: Sequence[str] | None) -> Document:
    return {
        "complete": sweep.complete,
        "method": "packed" if sweep.procedure.pack > 1 else "sampled",
        "trials": sweep.spending.calls,
        "model": sweep.model.name,
        "files": sweep.files,
        "procedure": asdict(sweep.procedure),
        "spending": spending_document(sweep.spending),
        "baselines": [],
        "rules": [_result(result) for result in sweep.rules],
        "summary": sweep.summary,
        "answers": sweep.answers,
        "unscored": [_sample(sample) for sample in sweep.unscored],
        "borderline": [_sample(sample) for sample in sweep.borderline],
        "gate": failures_document(gate_failures),
        "warnings": sweep.warnings,
    }


def _result(result: ProseResult) -> Document:
    effect = result.effect
    document = {
        **pile_rule_document(result.rule),
        "verdict": effect.verdict,
        "reason": effect.reason,
        "note": effect.note,
        "partners": effect.partners,
        "conflicts": effect.conflicts,
        "lost": [],
        "gained": [],
        "recall": None,
        "delta": hundredths(effect.delta),
        "precision_delta": None,
        "interval": effect.interval and [rounded(end, 2) for end in effect.interval],
        "pairs": effect.pairs,
        **_arms(effect.with_rule, effect.without_rule, effect.no_pile),
        "class": effect.probe_class,
        "probes": [
            {"id": arms.probe, **_arms(arms.with_rule, arms.without_rule, arms.no_pile)}
            for arms in effect.probes
        ],
        "drafted_probes": result.drafted,
        "samples": [_sample(sample) for sample in result.samples],
    }
    return document if result.diff is None else document | {"diff": result.diff}


def _arms(*arms: Arm) -> Document:
    return dict(zip(("with", "without", "no_pile"), map(asdict, arms), strict=True))


def _sample(sample: Sample) -> Document:
    why = sample.mark.detail if isinstance(sample.mark, Unscored) else None
    return {
        "probe": sample.probe,
        "arm": sample.arm,
        "outcome": sample.outcome,
        "why": why,
        "text": sample.text,
    }
