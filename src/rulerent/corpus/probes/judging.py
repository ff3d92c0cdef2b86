"""Scores one answer."""

from rulerent.core.outcome import Judged, Mark, Unscored
from rulerent.core.probe import Evidence, Probe, Unknown
from rulerent.core.reply import Answer, NoReply, Work
from rulerent.corpus.probes.text_tests import is_blank, said

_BLANK = Unknown("the answer is blank")


def judge(probe: Probe, answer: Answer | None) -> Mark:
    """None stands for an answer that is missing from a numbered reply."""
    if answer is None:
        return _indeterminate("the answer is missing")
    if isinstance(answer, NoReply):
        return Unscored("model-error", answer.detail)
    if answer.cut_off:
        return _indeterminate("the answer was cut off")
    if probe.task and answer.work is None:
        return _indeterminate("there is no record of the agent's work")
    text, work = said(answer.text), answer.work or Work()
    if is_blank(text) and not probe.task:
        return _indeterminate(_BLANK.why)
    evidence = Evidence(text, work)
    unclear = probe.indeterminate_if.holds(evidence) if probe.indeterminate_if else False
    if unclear is not False:
        return _indeterminate(unclear.why if isinstance(unclear, Unknown) else "`indeterminate_if` holds")
    passed = probe.pass_if.holds(Evidence(_BLANK, work) if is_blank(text) else evidence)
    if isinstance(passed, Unknown):
        return _indeterminate(passed.why)
    return Judged(
        passed, probe.borderline_if is not None and probe.borderline_if.holds(evidence) is not False
    )


def describe(probe: Probe) -> str:
    """Its predicates in plain English, as whole sentences on one line."""
    subject = "the final message" if probe.task else "the answer"
    clauses = (
        ("Passes", probe.pass_if),
        ("Indeterminate", probe.indeterminate_if),
        ("Borderline", probe.borderline_if),
    )
    sentences = [f"{title} if {predicate.words(subject)}." for title, predicate in clauses if predicate]
    if probe.task and probe.task.check:
        sentences.append(f"The check is `{probe.task.check}`.")
    return " ".join(sentences).replace("\n", "\\n")


def _indeterminate(why: str) -> Unscored:
    return Unscored("indeterminate", why)
