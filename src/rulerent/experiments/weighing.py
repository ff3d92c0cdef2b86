"""What an agent's instruction files cost. Files are only read."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from rulerent.agents.launch import Launch
from rulerent.agents.loading import LOADERS, check_agent, has_config, likeliest_pile, places_looked, title_of
from rulerent.agents.loading.encoding import first_garbled_line, is_wide
from rulerent.agents.loading.files import named, unread
from rulerent.core.errors import InputError
from rulerent.core.pile import Fate, Kind, Loads, Pile, PileFile
from rulerent.core.weight import FileWeight, LeftOut, PartWeight, Size, Weight
from rulerent.project.root import find_root
from rulerent.syntax.prose import Grain, split_prose
from rulerent.tokens.scale import Scale, scale_for

_READERS = {"CLAUDE": "claude-code", "GEMINI": "gemini"}


def weigh(
    project: Path | str = ".",
    *,
    agent: str | None = None,
    user: bool = True,
    files: Sequence[Path | str] = (),
    by: Grain | None = None,
    price: float | None = None,
    family: str | None = None,
    tokenizer: Path | str | None = None,
) -> Weight:
    """Weighs what an agent loads when it is started in `project`, or else `files` as they stand.

    `price` is in dollars for a million input tokens. Relative paths start from `project`.
    """
    pile = pile_to_weigh(project, agent, user, files)
    counter = None if tokenizer is None else Path(project, tokenizer)
    return weigh_pile(pile, parts=True, by=by, price=price, family=family, tokenizer=counter)


def pile_to_weigh(project: Path | str, agent: str | None, user: bool, files: Sequence[Path | str]) -> Pile:
    check_agent(agent)
    launch = Launch.at(Path(project), find_root(Path(project)), user=user)
    return _given(launch, files, agent) if files else _loaded(launch, agent)


def weigh_pile(
    pile: Pile,
    *,
    parts: bool = False,
    by: Grain | None = None,
    price: float | None = None,
    family: str | None = None,
    tokenizer: Path | str | None = None,
) -> Weight:
    """Without `parts`, no file is split into sections and rules."""
    scale = scale_for(pile.agent, family, tokenizer)
    return replace(weigh_on(scale, pile, (by or "rule") if parts else None), by=by, price=price)


def weigh_on(scale: Scale, pile: Pile, grain: Grain | None) -> Weight:
    files = tuple(_file_weight(file, scale, grain) for file in pile.files)
    notes = pile.notes + tuple(
        f"{file.shown} is not UTF-8 text. It is weighed as the garbled text that an agent would read."
        for file in pile.files
        if file.text and (is_wide(file) or first_garbled_line(file))
    )
    return Weight(pile.agent or None, pile.basis, pile.version, scale.method, files, notes=notes)


def _loaded(launch: Launch, agent: str | None) -> Pile:
    agents = [agent] if agent else list(LOADERS)
    pile = likeliest_pile(launch, agents)
    if not pile.files:
        places = dict.fromkeys(place for name in agents for place in places_looked(launch, name))
        raise InputError(
            f"No instruction file was found from {launch.cwd}, so there is nothing to weigh. "
            f"Looked for {', '.join(places)}. Choose another folder with -C, or name the files.",
            slug="no-instructions",
        )
    others = [name for name in agents if name != pile.agent and has_config(launch, name)]
    if not others:
        return pile
    hint = f"There is also config for {', '.join(map(title_of, others))}. Choose with --agent {others[0]}."
    return replace(pile, notes=(*pile.notes, hint))


def _given(launch: Launch, paths: Sequence[Path | str], agent: str | None) -> Pile:
    files = []
    for path in dict.fromkeys(launch.cwd / path for path in paths):
        file = named(unread(launch, path, Kind.INSTRUCTIONS))
        files.append(replace(file, kept=((0, len(file.source)),), text=file.source))
    readers = {_READERS.get(file.path.name.partition(".")[0], "") for file in files}
    return Pile(agent or (readers.pop() if len(readers) == 1 else ""), "given", None, tuple(files))


def _file_weight(file: PileFile, scale: Scale, by: Grain | None) -> FileWeight:
    weight = FileWeight(
        path=file.shown,
        kind=file.kind,
        loads=file.loads,
        why=file.why,
        size=_size(file.text, scale),
        file_lines=_lines(file.source),
        file_chars=len(file.source),
        left_out=() if file.loads is Loads.NEVER else tuple(_left_out(file)),
    )
    if by is None or not file.text or file.kind.listed or file.kind is Kind.SETTING:
        return weight
    scale = scale.within(file.text)
    sections = tuple(_parts(file, scale, "section"))
    return replace(
        weight, sections=sections, rules=sections if by == "section" else tuple(_parts(file, scale, by))
    )


def _left_out(file: PileFile) -> Iterator[LeftOut]:
    for part in file.omitted:
        if part.start < part.end:
            lines = file.line_of(part.start), file.line_of(part.end - 1)
            yield LeftOut(part.fate, part.why, *lines, part.end - part.start)


def _parts(file: PileFile, scale: Scale, by: Grain) -> Iterator[PartWeight]:
    for rule in split_prose(file.source, by):
        start, end = rule.chars
        kept = "".join(file.source[max(start, first) : min(end, last)] for first, last in file.kept)
        yield PartWeight(
            id=rule.id,
            file=file.shown,
            loads=file.loads,
            line=rule.line,
            end_line=rule.end_line,
            text=rule.text,
            sections=rule.sections,
            kind=rule.kind,
            fate=_fate(file, end, kept),
            size=_size(kept, scale),
        )


def _fate(file: PileFile, end: int, kept: str) -> Fate:
    """By characters, since a cut may fall between two sentences of one line."""
    if file.cut and end > file.cut.start:
        return Fate.CUT
    return Fate.LOADED if kept else Fate.STRIPPED


def _size(text: str, scale: Scale) -> Size:
    return Size(_lines(text), len(text), scale.count(text), scale.guesses(text))


def _lines(text: str) -> int:
    return text.count("\n") + (bool(text) and not text.endswith("\n"))
