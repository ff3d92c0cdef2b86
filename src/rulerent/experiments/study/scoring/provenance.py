"""Where the replies came from, and what about that should give a reader pause."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from itertools import combinations
from pathlib import Path

from rulerent.core.study_result import Provenance
from rulerent.experiments.study.files import is_clutter
from rulerent.experiments.study.replies import INDEX_NAME, REPLIES_FOLDER, Listed
from rulerent.experiments.study.scoring.cells import model_name
from rulerent.experiments.study.scoring.sheet import Sheet


def provenance_of(sheet: Sheet) -> Provenance:
    listed = [raw.listed for _, raw in sheet.replies]
    dates = sorted(line.date for line in listed)
    models: dict[str, set[str]] = {model_name(sheet, cell.model): set() for cell in sheet.design.cell}
    for call, raw in sheet.replies:
        models[model_name(sheet, call.model)].update(filter(None, [raw.listed.model]))
    return Provenance(
        calls=len(sheet.calls),
        replies=len(listed),
        dates=(dates[0], dates[-1]) if dates else None,
        models={model: tuple(sorted(names)) for model, names in models.items()},
        imported=dict(Counter(line.imported for line in listed if line.imported)),
    )


def provenance_warnings(sheet: Sheet, provenance: Provenance) -> Iterator[str]:
    for model, names in provenance.models.items():
        if len(names) > 1:
            yield (
                f"The replies of {model} came under {len(names)} model names ({', '.join(names)}), so a "
                "difference between cells may be one between models."
            )
    if with_tools := Counter(call.cell for call, raw in sheet.replies if raw.listed.used_tools):
        cells = ", ".join(f"{count} in {cell}" for cell, count in with_tools.items())
        yield f"The agent called tools for some replies ({cells}), and may have read more than it was given."
    yield from _stock_replies(sheet)
    if _parts_cells(sheet, lambda line: line.version):
        yield (
            "Some cells were gathered anew after an amendment and others were not, so a round is no longer "
            "one wave, and a drift of the model would pass for an effect."
        )
    if _parts_cells(sheet, lambda line: line.imported is None):
        yield "Some cells were imported and others run here, so they may differ in more than the design."


def _stock_replies(sheet: Sheet) -> Iterator[str]:
    """A program or a gateway may give its error as a reply, and a long dose is what sets one off."""
    for cell in sheet.design.cell:
        own = [(call.probes, raw.reply.text.strip()) for call, raw in sheet.replies if call.cell == cell.name]
        for text, times in Counter(text for _, text in own).most_common(1):
            if text and 2 * times > len(own) and len({asked for asked, said in own if said == text}) > 1:
                yield (
                    f"In {cell.name}, {times:,} of {len(own):,} replies are one text, to different probes: "
                    f"{text[:80]!r}. If that is an error message, the cell does not measure adherence."
                )


def _parts_cells(sheet: Sheet, trait: Callable[[Listed], int]) -> bool:
    """Whether there are two cells whose replies never have the same value of this trait."""
    values: dict[str, set[int]] = defaultdict(set)
    for call, raw in sheet.replies:
        values[call.cell].add(trait(raw.listed))
    return any(one.isdisjoint(other) for one, other in combinations(values.values(), 2))


def stray_warnings(folder: Path) -> Iterator[str]:
    for path in sorted(folder.glob(f"{REPLIES_FOLDER}/*")):
        name = f"{REPLIES_FOLDER}/{path.name}"
        if not (name == INDEX_NAME or path.match("round-*.jsonl") or is_clutter(path.name)):
            yield f"{name} is no file of this study, and is not scored. Bring replies in with --import."
