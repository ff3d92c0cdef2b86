"""A skill, a command or a subagent: at the start the model gets one line about it."""

from dataclasses import replace

from rulerent.agents.loading.header import Header
from rulerent.core.pile import CharRange, Fate, Omission, PileFile


def listed(file: PileFile, header: Header, text: str, kept: list[CharRange | None]) -> PileFile:
    """`kept` are the places that `text` is made from."""
    body = Omission(header.end, len(file.source), Fate.ON_CALL, "the body loads when it is called")
    spans = tuple(sorted(span for span in kept if span))
    return replace(file, text=text, kept=spans, omitted=(*header.omitted, body))


def cut_short(file: PileFile, characters: int, why: str) -> PileFile:
    """Marks all but the first so many characters of the kept parts as cut. White space counts once."""
    kept: list[CharRange] = []
    lost: list[Omission] = []
    for start, end in file.kept:
        offset = start
        while offset < end and characters > 0:
            characters -= not file.source[offset : offset + 2].isspace()
            offset += 1
        kept += [(start, offset)] if start < offset else []
        lost += [Omission(offset, end, Fate.CUT, why)] if offset < end else []
    return replace(file, kept=tuple(kept), omitted=(*lost, *file.omitted))
