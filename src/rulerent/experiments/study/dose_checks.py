"""Whether the doses are what the hypotheses take them for."""

from collections.abc import Iterator, Mapping, Sequence

from rulerent.core.reply import Reply
from rulerent.experiments.probes.soundness import passes
from rulerent.experiments.study.design import NO_PILE, Cell, Design, Entry, Hypothesis
from rulerent.experiments.study.draft import Draft
from rulerent.experiments.study.fault import DesignFault
from rulerent.experiments.study.leaks import gives_away, is_upset, obeying

_UNLIKE_LENGTH = 1.5
"""Beyond this ratio, a contradiction differs from its restatement in volume too."""


def dose_faults(draft: Draft) -> Iterator[DesignFault]:
    design = draft.design
    for index, cell in enumerate(design.cell):
        yield from (DesignFault(why, ("cell", index, "dose")) for why in _cell_faults(draft, cell))
    for index, each in enumerate(design.hypothesis):
        for why in _contrast_faults(design, each) if each.measure != "volume-record" else ():
            yield DesignFault(f"hypothesis {each.name} cannot be tested: {why}", ("hypothesis", index))
    texts = dict.fromkeys(text for cell in design.cell for text in design.texts(cell))
    for index, probe in enumerate(draft.probes):
        if leak := next((text for text in (design.wrapper, *texts) if gives_away(text, probe)), None):
            message = f"{leak!r} passes probe {probe.id}, so it gives the answer away. Change either."
            yield DesignFault(message, ("probe", index))
        if is_upset(probe, draft.canaries):
            message = (
                f"an example of probe {probe.id} is judged otherwise once the canaries are obeyed after it, "
                "so obeying them could move its score. Loosen its predicate, or change the canaries."
            )
            # Asked together, the canaries can be obeyed outside the numbered answers.
            yield DesignFault(message, ("probe", index), design.ask == "one-by-one" or len(draft.probes) == 1)
    yield from _canary_faults(draft)


def _canary_faults(draft: Draft) -> Iterator[DesignFault]:
    for index, canary in enumerate(draft.canaries):
        good, bad = (
            [passes(canary, Reply(each.text)) for each in given] for given in (canary.good, canary.bad)
        )
        if not (good and bad and all(good)) or any(bad):
            message = f"canary {canary.id} must pass a `good` example and fail a `bad` one, each and all."
            yield DesignFault(f"{message} Correct them or its predicate.", ("canary", index))
        elif not passes(canary, Reply(obeying(draft.canaries))):
            message = f"canary {canary.id} fails on the first `good` examples of all canaries, joined"
            yield DesignFault(f"{message}. See that all can be obeyed at once.", ("canary", index), False)


def _cell_faults(draft: Draft, cell: Cell) -> Iterator[str]:
    design = draft.design
    entries, texts = design.entries(cell), design.texts(cell)
    if texts and cell.pile == NO_PILE and design.channel == "pile":
        yield f"cell {cell.name} has no pile for its dose to go in. Choose another `channel`."
    if len(set(texts)) < len(texts):
        twice = next(text for text in texts if texts.count(text) > 1)
        yield f"cell {cell.name} gives {twice!r} twice, so its count of instructions is false. Remove one."
    for entry in entries:
        quote = entry.restates or entry.contradicts
        if quote is None:
            continue
        found = _partners(quote, entries, texts)
        if any(entries[place].canary for place in found):
            yield f"{entry.text!r} answers to a canary, which must stay untouched. Give it another partner."
        elif len(found) != 1:
            yield f"{quote!r} is in {len(found)} plain instructions of cell {cell.name}. Quote exactly one."
        touched = [each.id for each in draft.canaries if gives_away(str(entry.text), each)]
        if entry.contradicts and touched:
            yield f"the contradiction {entry.text!r} touches the canary {touched[0]}. Reword it."


def _partners(quote: str, entries: Sequence[Entry], texts: Sequence[str]) -> list[int]:
    plain = (place for place, entry in enumerate(entries) if not (entry.restates or entry.contradicts))
    return [place for place in plain if quote in texts[place]]


def _contrast_faults(design: Design, hypothesis: Hypothesis) -> Iterator[str]:
    cell, base = design.cell_named(hypothesis.cell), design.cell_named(hypothesis.against)
    if cell is base:
        yield "it compares a cell with itself. Name two."
        return
    canaries = [set(design.canaries_of(each)) for each in (cell, base)]
    if hypothesis.measure == "canaries" and not (canaries[0] and canaries[0] == canaries[1]):
        yield f"{cell.name} and {base.name} do not hold the same canaries, or hold none. Give them the same."
    if hypothesis.varies and (cell.pile, cell.model) != (base.pile, base.model):
        yield f"{cell.name} and {base.name} differ in pile or model too. Make them alike in both."
    if hypothesis.varies == "volume":
        yield from _volume_faults(design, cell, base)
    if hypothesis.varies == "conflict":
        yield from _conflict_faults(design, cell, base)


def _volume_faults(design: Design, cell: Cell, base: Cell) -> Iterator[str]:
    if any(entry.contradicts for each in (cell, base) for entry in design.entries(each)):
        yield "a dose holds a contradiction, so volume is mixed with conflict. Take it out."
    if not set(design.texts(base)) < set(design.texts(cell)):
        yield f"{cell.name} must hold all the instructions of {base.name}, and more."


def _conflict_faults(design: Design, cell: Cell, base: Cell) -> Iterator[str]:
    opposed, agreed = design.entries(cell), design.entries(base)
    if len(opposed) != len(agreed):
        yield (
            f"{cell.name} has {len(opposed)} instructions and {base.name} has {len(agreed)}, so conflict is "
            "mixed with volume. Give them as many."
        )
        return
    if not any(entry.contradicts for entry in opposed) or any(entry.contradicts for entry in agreed):
        yield f"{cell.name} must hold an instruction that `contradicts` another, and {base.name} none."
    partners = _partner_places(design, cell), _partner_places(design, base)
    for place, (one, other) in enumerate(zip(opposed, agreed, strict=True)):
        where = f"instruction {place + 1} of {cell.name} and {base.name}"
        lengths = sorted(len(entry.text or "") for entry in (one, other))
        if not one.contradicts:
            if one != other:
                yield f"{where} differ, though neither contradicts another. Make them the same."
        elif not other.restates or partners[0][place] != partners[1][place] or one.text == other.text:
            yield f"{where} must contradict and restate the same partner."
        elif lengths[1] > _UNLIKE_LENGTH * lengths[0]:
            yield f"{where} have {lengths[0]} and {lengths[1]} characters. Give them a like length."


def _partner_places(design: Design, cell: Cell) -> Mapping[int, list[int]]:
    entries, texts = design.entries(cell), design.texts(cell)
    quotes = {place: entry.restates or entry.contradicts for place, entry in enumerate(entries)}
    return {place: _partners(quote, entries, texts) for place, quote in quotes.items() if quote}
