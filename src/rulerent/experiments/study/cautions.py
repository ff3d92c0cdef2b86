"""What a run should tell of, though it does not stop the study."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from rulerent.disk.inside import belongs_to
from rulerent.experiments.study.design import MAIN
from rulerent.experiments.study.files import read_text
from rulerent.experiments.study.prompts import StudyCall
from rulerent.experiments.study.replies import Listed, read_index
from rulerent.experiments.study.version import Study, Version

_MANY = 0.1


def cautions(root: Path, study: Study, calls: Sequence[StudyCall]) -> Iterator[str]:
    index = {line.slot: line for line in read_index(study.folder, study.current.registration)}
    yield from _edited_files(root, study.current)
    for name in study.current.design.model:
        own = [index[call.slot] for call in calls if call.model == name and call.slot in index]
        yield from _of_model(name, own)


def _edited_files(root: Path, version: Version) -> Iterator[str]:
    wanted = version.design.pile[MAIN]
    for file in () if wanted.without or wanted.move else version.piles[MAIN].files:
        if belongs_to(root, file.path) and read_text(root / file.path) not in (None, file.source):
            yield f"{file.path} has changed since the study was locked. The study uses its own snapshot."


def _of_model(name: str, replies: Sequence[Listed]) -> Iterator[str]:
    # The lock holds a model's name, and not what a provider serves under it.
    served = sorted({reply.model for reply in replies} - {""})
    if len(served) > 1:
        yield f"The replies of model.{name} came from several models: {', '.join(served)}."
    cut = sum(reply.cut_off for reply in replies)
    if cut > _MANY * len(replies):
        yield (
            f"{cut:,} of the {len(replies):,} replies of model.{name} were cut off, and such an answer "
            "is INDETERMINATE. An amendment can raise `max_tokens`, or ask for brevity in the wrapper."
        )
