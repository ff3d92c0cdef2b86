"""The plan of a sweep of prose."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from rulerent.core.counting import count
from rulerent.core.effect import Procedure
from rulerent.core.plan import Estimate, ModelCard, Plan
from rulerent.core.request import Variant
from rulerent.experiments.calls import Call, estimate_calls
from rulerent.experiments.calls.estimate import USUAL_ANSWER
from rulerent.experiments.prose.examiner import request_for
from rulerent.experiments.prose.procedure import call_counts, search_counts
from rulerent.experiments.prose.subjects import Subjects
from rulerent.models.messages import pile_text
from rulerent.models.model import Model
from rulerent.project.prose_pile import ProsePile
from rulerent.tokens.estimate import estimate_tokens

Calls = Sequence[tuple[int, float]]
"""Each pair is the probes in one call, and the number of such calls."""
_ANSWERS_WHEN_PACKED = 2.3
"""Times those of an unpacked run; 1.7 to 2.3 on the benchmark. Groups shrink as their rules are decided."""


def plan_of(pile: ProsePile, subjects: Subjects, model: Model, procedure: Procedure) -> Plan:
    probed = len(subjects.probes_of)
    calls, most_calls = call_counts(probed, len(pile.rules), procedure)
    singles, most_singles = search_counts(probed, len(pile.rules))
    most_size = min(procedure.pack, probed)
    answers = _ANSWERS_WHEN_PACKED * call_counts(probed, len(pile.rules), replace(procedure, pack=1))[0]
    size = min(most_size, max(round(answers / max(calls - singles, 1)), 1))
    expected = (size, calls - singles), (1, singles)
    largest = (most_size, most_calls - most_singles), (1, most_singles)
    subject = (
        f"{probed:,} of {count(len(subjects.rules), 'rule')}, with {count(len(subjects.probes), 'probe')}"
    )
    return plan_of_calls(subject, pile, subjects, model, expected, largest)


def plan_of_calls(
    subject: str, pile: ProsePile, subjects: Subjects, model: Model, expected: Calls, largest: Calls
) -> Plan:
    probes, whole = list(subjects.probes.values()), pile.variant(frozenset())

    def typical(calls: Calls) -> Iterator[tuple[Call, float]]:
        for size, number in calls:
            for start in range(len(probes)):
                group = [probes[(start + step) % len(probes)] for step in range(size)]
                yield Call(model, request_for(group, whole)), number / len(probes)

    usual, most = estimate_calls([*typical(expected)]), estimate_calls([*typical(largest)], largest=True)
    notes = *_cost_notes(model.card, whole, usual), *plan_notes(pile, subjects, model)
    return Plan(subject, (model.card,), usual, most, notes, warnings=subjects.warnings)


def _cost_notes(card: ModelCard, whole: Variant, expected: Estimate) -> Iterator[str]:
    if not expected.calls:
        return
    yield (
        f"Expected: answers of {min(card.max_tokens, USUAL_ANSWER):,} tokens. Largest: no rule is decided "
        f"early, and every answer has {card.max_tokens:,}. Neither counts retries; a cap does."
    )
    if expected.cost and card.price and card.price.cache_read is not None:
        cached = expected.calls * (card.overhead + estimate_tokens(pile_text(whole), card.family))
        saved = cached * (card.price.input - card.price.cache_read) / 1e6
        if 0.01 <= saved < expected.cost:
            yield f"If the provider caches the pile, expect as little as ${expected.cost - saved:,.2f}."


def plan_notes(pile: ProsePile, subjects: Subjects, model: Model) -> tuple[str, ...]:
    notes = [f"The pile is {', '.join(file.shown for file in pile.files)}."]
    tasks = [probe.task for probe in subjects.probes.values() if probe.task]
    if checks := dict.fromkeys(task.check for task in tasks if task.check):
        notes.append(f"After a task, its check is run in the copy: {'; '.join(checks)}")
    if tasks:
        notes += model.card.task_notes
        notes.append("The tokens of a task are a guess, since the agent chooses how long it works.")
    return tuple(notes)
