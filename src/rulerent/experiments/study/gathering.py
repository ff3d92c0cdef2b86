"""`study run`: asks what the current version prescribes and the folder does not yet hold."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from os import PathLike

from rulerent.core.errors import MeasurementError
from rulerent.core.plan import Spending
from rulerent.core.reply import NoReply, Reply
from rulerent.core.study import Gathering
from rulerent.experiments.calls import Call, Terms, open_scheduler
from rulerent.experiments.progress import Progress
from rulerent.experiments.study.files import held
from rulerent.experiments.study.opening import open_study, prompt_changes, refuse_changes, study_folder
from rulerent.experiments.study.prompts import StudyCall, prescribed
from rulerent.experiments.study.replies import add_replies, read_replies
from rulerent.experiments.study.study_models import make_models, plan_of, stored_replies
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
    folder = study_folder(project, study)
    with held(folder):
        opened = open_study(folder)
        version = opened.current
        refuse_changes(list(prompt_changes(version)))
        home, calls = ProseProject(project), prescribed(version)
        before = len(calls) - len(_open_calls(opened, calls, allow_lost=True))
        _restore(home, opened, calls)
        try:
            spending, failures = _ask(home, opened, _open_calls(opened, calls), terms or Terms(), progress)
        except (KeyboardInterrupt, MeasurementError):
            _restore(home, opened, calls)
            raise
        found = len(calls) - len(_open_calls(opened, calls))
    return Gathering(str(study), version.stamp, len(calls), found, found - before, failures, spending)


def _open_calls(study: Study, calls: Sequence[StudyCall], *, allow_lost: bool = False) -> list[StudyCall]:
    present = read_replies(study.folder, study.current.registration, allow_lost=allow_lost)
    return [call for call in calls if call.slot not in present]


def _restore(project: ProseProject, study: Study, calls: Sequence[StudyCall]) -> None:
    """Writes out the replies that were paid for but are not in the folder, as after a kill."""
    for version in study.versions:
        wanted = calls if version is study.current else prescribed(version)
        if missing := _open_calls(study, wanted, allow_lost=True):
            models = make_models(project, study.folder, version.design)
            add_replies(study.folder, version, stored_replies(project.root, version.design, models, missing))


def _ask(
    project: ProseProject, study: Study, calls: Sequence[StudyCall], terms: Terms, progress: Progress | None
) -> tuple[Spending, tuple[str, ...]]:
    version, failures = study.current, dict[str, None]()
    if not calls:
        return Spending(), ()
    models = make_models(project, study.folder, version.design)
    with open_scheduler(
        project.root, [*models.values()], lambda: plan_of(version.design, models, calls), terms, progress
    ) as scheduler:
        for waves in _waves(calls, models):
            stage = f"rounds {waves[0].round} to {waves[-1].round} of {version.design.rounds}"
            answers = scheduler.ask([Call(models[call.model], call.request) for call in waves], stage)
            replies = [
                (call, each) for call, each in zip(waves, answers, strict=True) if isinstance(each, Reply)
            ]
            add_replies(study.folder, version, replies)
            failures |= {each.detail: None for each in answers if isinstance(each, NoReply)}
            if scheduler.spending.cap:
                break
    return scheduler.spending, tuple(failures)


def _waves(calls: Sequence[StudyCall], models: Mapping[str, Model]) -> Iterator[list[StudyCall]]:
    """Several whole waves at a time."""
    enough = max(
        _FEWEST_AT_ONCE, *(4 * model.card.batch * model.card.concurrency for model in models.values())
    )
    waves: list[StudyCall] = []
    for _, wave in groupby(calls, key=lambda call: call.round):
        waves += wave
        if len(waves) >= enough:
            yield waves
            waves = []
    if waves:
        yield waves
