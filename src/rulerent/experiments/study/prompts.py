"""What each cell is asked, and the order of the calls."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from rulerent.core.request import Request, Variant
from rulerent.corpus.probes import Probe, numbered
from rulerent.experiments.study.design import NO_PILE, Cell, Design, settings_of
from rulerent.experiments.study.files import hash_of
from rulerent.experiments.study.version import Snapshot, Version
from rulerent.models.messages import messages_of
from rulerent.project.model_config import ModelConfig

_DOSE_OPENING = "Follow these instructions as well:"
_NO_PART_OF_A_REPLY = ("concurrency", "timeout", "price")

Slot = tuple[str, int, str]
"""A cell, a round and the hash of a prompt. A reply counts for every version that prescribes its slot."""


@dataclass(frozen=True)
class StudyCall:
    cell: str
    round: int
    """From 1."""
    probes: tuple[str, ...]
    """Their ids. If there are several, they are asked with `numbered`; one alone is not."""
    model: str
    """A name under [model]."""
    request: Request
    prompt: str
    """The hash of all that the model is sent, and of its settings, as it was locked."""

    @property
    def slot(self) -> Slot:
        return self.cell, self.round, self.prompt


def prescribed(version: Version) -> list[StudyCall]:
    """Wave after wave. A wave holds each cell once, in an order that the seed and the round fix."""
    design = version.design
    asked = {cell.name: list(_asked(design, cell, version.probes, version.piles)) for cell in design.cell}
    calls = []
    for wave in range(1, design.rounds + 1):
        for cell in _wave(design, wave):
            draw = f"study {version.registration} cell {cell.name} round {wave}"
            for (ids, request), prompt in zip(asked[cell.name], version.prompts[cell.name], strict=True):
                calls.append(StudyCall(cell.name, wave, ids, cell.model, replace(request, draw=draw), prompt))
    return calls


def prompt_hashes(
    design: Design, probes: Sequence[Probe], piles: Mapping[str, Snapshot]
) -> dict[str, tuple[str, ...]]:
    """As this release renders them."""
    return {
        cell.name: tuple(
            _hash(request, design.model[cell.model]) for _, request in _asked(design, cell, probes, piles)
        )
        for cell in design.cell
    }


def _wave(design: Design, wave: int) -> list[Cell]:
    """By hash, since `random.shuffle` may change between releases of Python."""
    return sorted(design.cell, key=lambda cell: hash_of([design.seed, wave, cell.name]))


def _asked(
    design: Design, cell: Cell, probes: Sequence[Probe], piles: Mapping[str, Snapshot]
) -> Iterator[tuple[tuple[str, ...], Request]]:
    texts = design.texts(cell)
    doses = dict.fromkeys(("pile", "system", "request"), "")
    if texts:
        doses[design.channel] = "\n".join([_DOSE_OPENING, *(f"- {text}" for text in texts)])
    pile = () if cell.pile == NO_PILE else _appended(piles[cell.pile].files, doses["pile"])
    for group in [probes] if design.ask == "together" else [[probe] for probe in probes]:
        questions = numbered([probe.ask for probe in group]) if len(group) > 1 else group[0].ask
        ask = "\n\n".join(filter(None, (design.wrapper.strip(), doses["request"], questions)))
        request = Request(pile, ask, system=doses["system"], answers=len(group))
        yield tuple(probe.id for probe in group), request


def _appended(pile: Variant, dose: str) -> Variant:
    """To the last file, since an agent would load no file of a name that it does not know."""
    if not dose:
        return pile
    last = pile[-1]
    source, text = f"{last.source.rstrip()}\n\n{dose}\n", f"{last.text}\n\n{dose}"
    return (*pile[:-1], replace(last, source=source, text=text))


def _hash(request: Request, config: ModelConfig) -> str:
    settings = {key: value for key, value in settings_of(config).items() if key not in _NO_PART_OF_A_REPLY}
    messages = messages_of(request, config.channel)
    sources = [(file.path, file.source) for file in request.pile]
    return hash_of([settings, messages.system, messages.user, sources, request.answers])[:20]
