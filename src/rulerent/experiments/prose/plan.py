"""The plan of a sweep of prose."""

from rulerent.core.counting import count
from rulerent.core.effect import Procedure
from rulerent.core.plan import Estimate, Plan
from rulerent.experiments.calls import Call, estimate_calls
from rulerent.experiments.prose.examiner import request_for
from rulerent.experiments.prose.procedure import call_counts
from rulerent.experiments.prose.subjects import Subjects
from rulerent.models.model import Model
from rulerent.project.prose_pile import ProsePile


def plan_of(pile: ProsePile, subjects: Subjects, model: Model, procedure: Procedure) -> Plan:
    probes, probed = list(subjects.probes.values()), len(subjects.probes_of)
    expected, largest = call_counts(probed, len(pile.rules), procedure) if probed else (0, 0)
    size = min(procedure.pack, max(probed, 1))
    whole = pile.variant(frozenset())
    groups = [[probes[(start + step) % len(probes)] for step in range(size)] for start in range(len(probes))]
    calls = [Call(model, request_for(group, whole)) for group in groups]

    def estimate(number: int, *, largest: bool) -> Estimate:
        return estimate_calls([(call, number / len(calls)) for call in calls], largest=largest)

    subject = f"{probed:,} of {count(len(subjects.rules), 'rule')}, with {count(len(probes), 'probe')}"
    estimates = estimate(expected, largest=False), estimate(largest, largest=True)
    notes = plan_notes(pile, subjects, model)
    return Plan(subject, (model.card,), *estimates, notes, warnings=subjects.warnings)


def plan_notes(pile: ProsePile, subjects: Subjects, model: Model) -> tuple[str, ...]:
    notes = [f"The pile is {', '.join(file.shown for file in pile.files)}."]
    tasks = [probe.task for probe in subjects.probes.values() if probe.task]
    if checks := dict.fromkeys(task.check for task in tasks if task.check):
        notes.append(f"After a task, its check is run in the copy: {'; '.join(checks)}")
    if tasks:
        notes += model.card.task_notes
        notes.append("The tokens of a task are a guess, since the agent chooses how long it works.")
    return tuple(notes)
