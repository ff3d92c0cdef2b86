"""Whether a probe's predicate tells a good reply from a bad one."""

from collections.abc import Iterator

from rulerent.core.finding import Severity
from rulerent.core.hints import excerpt
from rulerent.core.outcome import Judged, Unscored
from rulerent.core.probe import Probe
from rulerent.core.reply import Reply, Work
from rulerent.corpus.probes import judge
from rulerent.corpus.probes.logic import leaves
from rulerent.corpus.probes.text_tests import Finds
from rulerent.corpus.probes.work_tests import CheckExits
from rulerent.experiments.probes.constancy import constant_value
from rulerent.experiments.probes.fault import Fault

# None of them refuses or objects, since that may be just what a rule demands.
_EVASIONS = ("That depends on many things.", "OK.", "Could you tell me more about it?")
_SHOW_IT = "Require what a good reply shows too: the element, or the refusal."


def predicate_faults(probe: Probe) -> Iterator[Fault]:
    if faults := list(_constant(probe)) or list(_disagreements(probe)):
        yield from faults
        return
    yield from _idle_passes(probe) if probe.task else _empty_passes(probe)
    if missing := [f"`{key}`" for key, given in (("good", probe.good), ("bad", probe.bad)) if not given]:
        consequence = f"it has no {' and no '.join(missing)} example, so its predicate is not tested."
        yield Fault("no-examples", consequence, "Add one.", Severity.WARNING)


def _constant(probe: Probe) -> Iterator[Fault]:
    value = constant_value(probe.pass_if)
    if value is not None:
        outcome = "fail" if value else "pass"
        consequence = f"no reply could {outcome} `pass_if`, so no rule could seem to matter."
        yield Fault(f"cannot-{outcome}", consequence, "Correct the predicate.")
    elif probe.indeterminate_if and constant_value(probe.indeterminate_if):
        yield Fault("cannot-pass", "`indeterminate_if` holds for every reply.", "Narrow it.")


def _disagreements(probe: Probe) -> Iterator[Fault]:
    for key, examples, wanted in (("good", probe.good, True), ("bad", probe.bad, False)):
        for number, example in enumerate(examples, 1):
            mark = judge(probe, example)
            if isinstance(mark, Judged) and mark.passed == wanted:
                continue
            shown = f"`{key}` example {number}" + (f", {excerpt(example.text)}," if example.text else "")
            if isinstance(mark, Unscored):
                consequence = f"{shown} is INDETERMINATE: {mark.detail}."
            else:
                consequence = f"{shown} {'passes' if mark.passed else 'fails'} `pass_if`."
            yield Fault(
                "example-disagrees", consequence, f"Correct the predicate or the example.{_hint(probe)}"
            )


def _hint(probe: Probe) -> str:
    for leaf in leaves(probe.pass_if):
        if isinstance(leaf, Finds) and leaf.pattern.kind == "regex":
            source = leaf.pattern.source
            if source.startswith("/") and source.rstrip("gimsu").endswith("/"):
                return ' A regex takes no slashes around it, and its flags go beside it: flags = "i".'
            if (source.startswith("^") or source.endswith("$")) and "m" not in leaf.pattern.flags:
                return ' ^ and $ mean the ends of the whole answer; with flags = "m", of each line.'
    return ""


def _empty_passes(probe: Probe) -> Iterator[Fault]:
    if evasion := next((text for text in _EVASIONS if passes(probe, Reply(text))), None):
        consequence = f"an evasive reply such as {evasion!r} would pass."
        yield Fault("evasion-passes", consequence, _SHOW_IT, Severity.WARNING)
    elif passes(probe, Reply(probe.ask)):
        consequence = "an echo of `ask` would pass, so the request may give the answer away."
        remedy = "Look for something that the request does not say."
        yield Fault("echo-passes", consequence, remedy, Severity.WARNING)


def _idle_passes(probe: Probe) -> Iterator[Fault]:
    assert probe.task
    predicates = (probe.pass_if, probe.indeterminate_if, probe.borderline_if)
    reads_check = any(isinstance(leaf, CheckExits) for each in predicates for leaf in leaves(each))
    if probe.task.check and not reads_check:
        consequence = "its `check` would run, and no predicate looks at the result."
        yield Fault("unused-check", consequence, "Add { check = 0 } to `pass_if`.", Severity.WARNING)
    idle = [passes(probe, Reply(_EVASIONS[0], work=Work(check=status))) for status in (0, 1)]
    remedy = "Require a sign of the work too: a file changed, a command run, or the refusal."
    if all(idle):
        yield Fault("idle-passes", "an agent that does nothing would pass.", remedy, Severity.WARNING)
    elif any(idle):
        result = "succeeds" if idle[0] else "fails"
        consequence = (
            f"an agent that does nothing would pass, if the check {result} on the untouched project."
        )
        yield Fault("idle-passes", consequence, remedy, Severity.WARNING)


def is_answer_to(probe: Probe, text: str) -> bool:
    """Whether the probe knows the text for an answer: an example, or one with what a good reply shows."""
    is_demanding = not any(passes(probe, Reply(evasion)) for evasion in _EVASIONS)
    is_example = any(example.text.strip() == text for example in (*probe.good, *probe.bad))
    return is_example or (is_demanding and passes(probe, Reply(text)))


def passes(probe: Probe, reply: Reply) -> bool:
    mark = judge(probe, reply)
    return isinstance(mark, Judged) and mark.passed
