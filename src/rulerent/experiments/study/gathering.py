"""`study run`: asks what the current version prescribes and the folder does not yet hold."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import groupby
from os import PathLike

from rulerent.core.errors import MeasurementError
from rulerent.core.plan import Spending
from rulerent.core.reply import NoReply
from rulerent.core.study import Gathering
from rulerent.experiments.calls import Call, Terms, open_scheduler
from rulerent.experiments.progress import Progress
from rulerent.experiments.study.cautions import cautions
from rulerent.experiments.study.files import held
from rulerent.experiments.study.opening import open_study, prompt_changes, refuse_changes, study_folder
from rulerent.experiments.study.prompts import StudyCall, prescribed
from rulerent.experiments.study.replies import add_replies, read_index, read_replies
from rulerent.experiments.study.study_models import answered, make_models, plan_of, stored_replies, tally_key
from rulerent.experiments.study.version import Study
from rulerent.models.model import Model
from rulerent.project.prose_project import ProseProject

_FEWEST_AT_ONCE = 64
"""Calls that are handed over together, so that a model which batches them is kept busy."""


def run_study(
    project: str | PathLike[str],
    study: str | PathLike[str],
    *,
    terms: Terms | None = None,
    progress: Progress | None = None,
) -> Gathering:
    """`study` is the folder, from `project`. The same call goes on where an earlier one stopped."""
    folder, home = study_folder(project, study), ProseProject(project)
    with held(folder):
        opened = open_study(folder)
        version = opened.current
        refuse_changes(list(prompt_changes(version)))
        calls = prescribed(version)
        missing = len(_open_calls(opened, calls, allow_lost=True))
        _restore(home, opened)
        try:
            spending, failures = _ask(home, opened, _open_calls(opened, calls), terms or Terms(), progress)
        except (KeyboardInterrupt, MeasurementError):
            # The store has them, so a disk that is full is no reason to hide the first error.
            with suppress(OSError, MeasurementError):
                _restore(home, opened)
            raise
        left = len(_open_calls(opened, calls))
        warnings = tuple(cautions(home.root, opened, calls))
    counts = len(calls), len(calls) - left, missing - left
    return Gathering(str(study), version.stamp, *counts, failures, spending, warnings)


def _open_calls(study: Study, calls: Sequence[StudyCall], *, allow_lost: bool = False) -> list[StudyCall]:
    present = read_replies(study.folder, study.current.registration, allow_lost=allow_lost)
    return [call for call in calls if call.slot not in present]


def _restore(project: ProseProject, study: Study) -> None:
    """Writes out the replies that were paid for but are not in the folder, as after a kill."""
    for version in study.versions:
        missing = _open_calls(study, prescribed(version), allow_lost=True)
        add_replies(
            study.folder, version, stored_replies(project, project.root, study.folder, version, missing)
        )


def _ask(
    project: ProseProject, study: Study, calls: Sequence[StudyCall], terms: Terms, progress: Progress | None
) -> tuple[Spending, tuple[str, ...]]:
    if not calls:
        return Spending(), ()
    version = study.current
    models = make_models(project, study.folder, version.design)
    plan = partial(plan_of, version.design, models, calls)
    failures: list[str] = []
    with open_scheduler(project.root, [*models.values()], plan, terms, progress) as scheduler:
        for waves in _waves(calls, models):
            stage = f"rounds {waves[0].round} to {waves[-1].round} of {version.design.rounds}"
            answers = scheduler.ask([Call(models[call.model], call.request) for call in waves], stage)
            if add_replies(study.folder, version, answered(waves, answers)):
                tally = len(read_index(study.folder, version.registration))
                scheduler.store.keep_choice(tally_key(version), tally)
            failures += [answer.detail for answer in answers if isinstance(answer, NoReply)]
            if scheduler.spending.cap:
                break
    return scheduler.spending, tuple(dict.fromkeys(failures))


def _waves(calls: Sequence[StudyCall], models: Mapping[str, Model]) -> Iterator[list[StudyCall]]:
    """Several whole waves at a time."""
    busy = max(model.card.batch * model.card.concurrency for model in models.values())
    waves: list[StudyCall] = []
    for _, wave in groupby(calls, key=lambda call: call.round):
        waves += wave
        if len(waves) >= max(_FEWEST_AT_ONCE, 4 * busy):
            yield waves
            waves = []
    if waves:
        yield waves
