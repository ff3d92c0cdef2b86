"""Whether a sweep lets a change through."""

from rulerent.core.counting import count
from rulerent.core.prose import ProseSweep
from rulerent.core.record import Baseline, Sweep
from rulerent.core.verdict import Verdict
from rulerent.experiments.edits import edit_note


def gate_failures(sweep: Sweep | ProseSweep, max_unmeasured: int | None = 0) -> list[str]:
    """Why the gate fails. Empty when it passes."""
    counts = sweep.summary
    failures = [
        f"{counts[verdict]} {verdict}"
        for verdict in (Verdict.BROKEN, Verdict.INCONCLUSIVE)
        if counts[verdict]
    ]
    if max_unmeasured is not None and counts[Verdict.UNMEASURED] > max_unmeasured:
        failures.append(f"{counts[Verdict.UNMEASURED]} unmeasured, where {max_unmeasured} may be")
    if isinstance(sweep, ProseSweep):
        return failures + _prose_failures(sweep)
    if parts := sweep.parts_summary:
        failures += [
            count(parts[verdict], f"{verdict} part")
            for verdict in (Verdict.BROKEN, Verdict.INCONCLUSIVE)
            if parts[verdict]
        ]
    failures += [failure for baseline in sweep.baselines for failure in left_out_failure(baseline)]
    if not any(baseline.has_corpus for baseline in sweep.baselines):
        failures.append("no policy has a corpus, so nothing was measured")
    if sweep.edited:
        failures.append(edit_note(sweep.edited))
    return failures


def _prose_failures(sweep: ProseSweep) -> list[str]:
    if not sweep.complete:
        return [f"the run stopped at --{sweep.spending.cap}"]
    return [] if sweep.answers else ["no probe was asked, so nothing was measured"]


def left_out_failure(baseline: Baseline) -> list[str]:
    """A case that could not be scored might be the very one that fails."""
    number = len(baseline.left_out)
    return [f"{baseline.policy}: {count(number, 'case')} could not be scored"] if number else []
