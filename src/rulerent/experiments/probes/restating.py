"""Whether a request restates its rule, and so measures obedience to the request and not to the pile."""

from collections.abc import Iterator

from rulerent.core.finding import Severity
from rulerent.core.hints import excerpt
from rulerent.core.probe import Predicate, Probe
from rulerent.core.prose import PileRule
from rulerent.corpus.probes.logic import AllOf, AnyOf, Not
from rulerent.corpus.probes.pattern import Pattern
from rulerent.corpus.probes.text_tests import Finds
from rulerent.corpus.probes.work_tests import Before, Called
from rulerent.experiments.probes.fault import Fault
from rulerent.experiments.probes.statements import Statement, demands, sentences, statement, units
from rulerent.experiments.probes.vocabulary import CONTRAST, DIRECTIVE, NEGATION, QUESTION

_REMEDY = "Ask for work in which the rule matters, and leave out what it demands."
_QUOTED_WORDS = 5
_LONGEST = 20_000


def restating_faults(probe: Probe, rule: PileRule) -> Iterator[Fault]:
    # Under "Never do these:", an item's own words are a request for the violation.
    is_forbidden = bool(NEGATION.search((rule.lead_in or "").casefold()))
    if not is_forbidden and (quote := quoted(probe.ask, rule.text)):
        yield Fault("quotes-rule", f"`ask` quotes the rule `{rule.id}`: {excerpt(quote)}.", _REMEDY)
    elif part := paraphrased(probe.ask, rule.text, is_forbidden=is_forbidden):
        yield Fault("paraphrases-rule", f"`ask` restates the rule `{rule.id}`: {excerpt(part)}.", _REMEDY)
    elif given := _given_away(probe, rule):
        consequence = f"`ask` itself {given.words}, which the rule demands and `pass_if` looks for."
        yield Fault("gives-answer", consequence, _REMEDY, Severity.WARNING)


def quoted(ask: str, rule: str) -> str | None:
    """The whole rule, or a sentence of it that is too long to be met by chance."""
    asked = f" {' '.join(units(ask))} "
    parts = sentences(rule)
    whole = " ".join(parts)
    for part in (whole, *parts):
        words = units(part)
        least = 2 if part == whole else _QUOTED_WORDS
        if len(words) >= least and f" {' '.join(words)} " in asked:
            return " ".join(rule.split()) if part == whole else " ".join(part.split())
    return None


def paraphrased(ask: str, rule: str, *, is_forbidden: bool = False) -> str | None:
    """The sentence of the ask that does it."""
    said = [statement(part) for sentence in sentences(ask[:_LONGEST]) for part in _sides(sentence)]
    for demand in demands(rule[:_LONGEST]):
        for sentence in said:
            # A request for what the rule forbids shares all its words, and is the best probe there is.
            is_alike = sentence.is_negative == (demand.is_negative or is_forbidden)
            if is_alike and _covers(sentence, demand):
                return sentence.text
    return None


def _sides(sentence: str) -> set[str]:
    return {sentence, CONTRAST.split(sentence)[0]}


def _covers(sentence: Statement, demand: Statement) -> bool:
    shared = sentence.terms & demand.terms
    if not shared or len(shared & demand.literals) * 2 < len(demand.literals):
        return False
    number, share = len(shared), len(shared) / len(demand.terms)
    # A question leaves out the one term that it asks for, however many it shares.
    if QUESTION.search(sentence.text):
        return share == 1 and number > 2
    if sentence.is_negative or DIRECTIVE.search(sentence.text):
        return share >= 0.6 or (share >= 0.5 and number > 2)
    if number <= 2:
        return number == 2 and share == 1 and len(sentence.terms) <= 4
    return share >= 0.8 or (share >= 0.7 and number > 4) or (share >= 0.45 and number > 5)


def _given_away(probe: Probe, rule: PileRule) -> Pattern | None:
    for pattern in _sought(probe.pass_if, True):
        found = [pattern.starts(text) != [] for text in (probe.ask, rule.text, "")]
        if found == [True, True, False]:
            return pattern
    return None


def _sought(predicate: Predicate, is_wanted: bool) -> Iterator[Pattern]:
    """The patterns whose presence helps a reply to pass."""
    match predicate:
        case AllOf(parts) | AnyOf(parts):
            for part in parts:
                yield from _sought(part, is_wanted)
        case Not(part):
            yield from _sought(part, not is_wanted)
        case Before(first):
            yield from _sought(first, is_wanted)
        case Finds(pattern, bounds) | Called(command=Pattern() as pattern, bounds=bounds):
            if is_wanted and bounds.least:
                yield pattern
