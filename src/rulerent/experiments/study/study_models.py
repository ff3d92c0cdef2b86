"""The models of a study, and what asking them will cost."""

import glob
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

from rulerent.core.errors import InputError
from rulerent.core.plan import Plan
from rulerent.core.reply import Answer, Reply
from rulerent.disk.inside import place_in, require_inside
from rulerent.experiments.calls import Call, Terms, estimate_calls, open_scheduler
from rulerent.experiments.study.design import MAIN, Design
from rulerent.experiments.study.draft import DESIGN_NAME
from rulerent.experiments.study.prompts import StudyCall, prompt_hashes
from rulerent.experiments.study.version import Version
from rulerent.models.kinds import make_model
from rulerent.models.model import Model
from rulerent.project.prose_project import ProseProject


def make_models(project: ProseProject, folder: Path, design: Design) -> dict[str, Model]:
    """By their names under [model]. An agent's copy lacks the study, which holds the answers."""
    place = place_in(project.root, folder.absolute())
    skip = (*project.skip, *([glob.escape(place)] if place and place != "." else []))
    cwd = project.root / design.pile[MAIN].folder
    require_inside(project.root, cwd, f"`folder` of [pile.{MAIN}]", file=DESIGN_NAME)
    names = dict.fromkeys(cell.model for cell in design.cell)
    return {name: make_model(design.model[name], project.root, cwd, skip) for name in names}


def plan_of(design: Design, models: Mapping[str, Model], calls: Sequence[StudyCall]) -> Plan:
    times = Counter((call.cell, call.prompt) for call in calls)
    alike = {(call.cell, call.prompt): Call(models[call.model], call.request) for call in calls}
    typical = [(call, times[key]) for key, call in alike.items()]
    subject = f"{len(design.cell)} cells, {design.rounds} rounds, probes: {len(design.probe)} ({design.ask})"
    cards = tuple(model.card for model in models.values())
    return Plan(subject, cards, estimate_calls(typical), estimate_calls(typical, largest=True))


def stored_replies(
    project: ProseProject, root: Path, folder: Path, version: Version, calls: Sequence[StudyCall]
) -> list[tuple[StudyCall, Reply]]:
    """Those that the store under `root` holds. No model is called."""
    # Where this release words a prompt otherwise, the store would give a reply to the new wording.
    worded = prompt_hashes(version.design, version.probes, version.piles)
    calls = [call for call in calls if call.prompt in worded[call.cell]]
    if not calls:
        return []
    try:
        models = make_models(project, folder, version.design)
    except InputError:
        # The model of an earlier version may be gone, which is no reason to stop a later one.
        return []
    plan = partial(plan_of, version.design, models, calls)
    with open_scheduler(root, [*models.values()], plan, Terms(max_calls=0)) as scheduler:
        answers = scheduler.ask([Call(models[call.model], call.request) for call in calls], "stored replies")
    return answered(calls, answers)


def answered(calls: Sequence[StudyCall], answers: Sequence[Answer | None]) -> list[tuple[StudyCall, Reply]]:
    """A failed call is never a reply."""
    return [(call, answer) for call, answer in zip(calls, answers, strict=True) if isinstance(answer, Reply)]


def tally_key(version: Version) -> str:
    """Under which the store keeps the number of the study's replies."""
    return f"study {version.registration} replies"
