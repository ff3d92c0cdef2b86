"""Takes the piles of a study from the project, and finds the probed rules in them."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath

from rulerent.core.errors import InputError
from rulerent.core.pile import Loads, Pile, PileFile
from rulerent.core.probing import ProbeCheck
from rulerent.core.prose import PileRule
from rulerent.core.request import PileText, Variant
from rulerent.core.weight import Weight
from rulerent.corpus.probes import Probe
from rulerent.disk.inside import belongs_to
from rulerent.experiments.probes.check import check_against
from rulerent.experiments.probes.naming import RuleIndex
from rulerent.experiments.study.design import MAIN, PileDesign
from rulerent.experiments.study.draft import Draft
from rulerent.experiments.study.files import plain
from rulerent.experiments.study.version import Snapshot
from rulerent.experiments.weighing import weigh_pile
from rulerent.project.prose_config import ProseConfig
from rulerent.project.prose_pile import ProsePile
from rulerent.project.root import CONFIG_NAME
from rulerent.workspace.temporary import temporary_folder


def take_snapshot(
    root: Path, draft: Draft, name: str, outside: Collection[Path]
) -> tuple[Snapshot, list[str]]:
    """With the pile's warnings. Its rules are left to `with_rules`."""
    design, wanted = draft.design, draft.design.pile[name]
    cwd = (root / wanted.folder).resolve()
    if not (cwd.is_dir() and belongs_to(root, cwd)):
        raise draft.file.error(
            f"{wanted.folder!r} is no folder of the project. Correct it.", "pile", name, "folder"
        )
    model = next((cell.model for cell in design.cell if cell.pile == name), MAIN)
    config = ProseConfig(
        model=design.model[model].model, files=wanted.files, agent=wanted.agent, split=wanted.split
    )
    try:
        pile = ProsePile(root, cwd, config, outside)
    except InputError as error:
        message = str(error).removeprefix(f"{CONFIG_NAME}: ").replace("[prose]", f"[pile.{name}]")
        line = draft.file.line_of("pile", name)
        raise InputError(message, slug=error.slug, file=draft.file.name, line=line) from None
    altered = _altered(pile, draft, name)
    if not any(file.text for file in altered):
        raise draft.file.error('nothing is left of this pile. Give the cell pile = "none".', "pile", name)
    found = {file.shown: file for file in pile.files}
    files = tuple(
        PileText(_portable(file.path, place), plain(file.source), plain(file.text).strip())
        for place, file in enumerate(altered, 1)
    )
    weight = _weight(pile.agent, [found[file.path] for file in altered], files)
    return Snapshot(files, (), {}, weight), list(pile.warnings)


def with_rules(
    snapshot: Snapshot, wanted: PileDesign, probes: Sequence[Probe]
) -> tuple[Snapshot, ProbeCheck]:
    """From the snapshot alone, so that an amendment meets the pile that was locked, and not today's."""
    with temporary_folder() as root:
        paths = tuple(_portable(file.path, place) for place, file in enumerate(snapshot.files, 1))
        for path, file in zip(paths, snapshot.files, strict=True):
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_bytes(file.source.encode(errors="replace"))
        pile = ProsePile(root, root, ProseConfig(files=paths, agent=wanted.agent, split=wanted.split))
    check = check_against(pile, probes)
    probed = {
        probe.id: tuple(rule for rule, own in check.of_rule.items() if probe in own) for probe in probes
    }
    rules = tuple(sorted(pile.rules, key=lambda rule: paths.index(rule.file) if rule.file in paths else 0))
    return replace(snapshot, rules=rules, probed=probed), check


def why_unmovable(rule: PileRule, pile: ProsePile) -> str | None:
    if rule.lead_in:
        return f"would lose its meaning away from {rule.lead_in!r}"
    if sum(other.text.strip() == rule.text.strip() for other in pile.rules) > 1:
        return "is in the pile twice, and its copy would stay where it is"
    return None


def _altered(pile: ProsePile, draft: Draft, name: str) -> Variant:
    wanted = draft.design.pile[name]

    def rule(quote: str, key: str) -> PileRule:
        found = RuleIndex(pile).find(quote)
        if not isinstance(found, PileRule):
            raise draft.file.error(f"{found.consequence} {found.remedy}", "pile", name, key)
        return found

    gone = frozenset(rule(quote, "without").id for quote in wanted.without)
    if wanted.move is None:
        return pile.variant(gone)
    moved = rule(wanted.move.rule, "move")
    if why := why_unmovable(moved, pile):
        raise draft.file.error(f"rule {moved.id} {why}. Move another.", "pile", name, "move")
    files = list(pile.variant(gone | {moved.id}))
    if wanted.move.to == "first":
        files[0] = _prepended(files[0], moved.text.strip())
    else:
        last, added = files[-1], f"\n\n{moved.text.strip()}"
        files[-1] = replace(last, source=f"{last.source.rstrip()}{added}\n", text=last.text + added)
    return tuple(files)


def _prepended(file: PileText, rule: str) -> PileText:
    """After any front matter, which must stay at the top."""
    source = plain(file.source)
    opening = file.text.partition("\n")[0]
    start = f"\n{source}".find(f"\n{opening}") if opening else len(source)
    start = max(start, 0)
    return replace(file, source=f"{source[:start]}{rule}\n\n{source[start:]}", text=f"{rule}\n\n{file.text}")


def _portable(path: str, place: int) -> str:
    """A path from outside the project would tell of this machine, and mean nothing on another."""
    parts = PurePosixPath(path)
    is_outside = parts.is_absolute() or ".." in parts.parts or path.startswith("~/")
    return f"outside/{place}/{parts.name}" if is_outside else path


def _weight(agent: str, found: Sequence[PileFile], files: Variant) -> Weight:
    weighed = []
    for before, file in zip(found, files, strict=True):
        if plain(before.source) != file.source:
            before = replace(before, source=file.source, text=file.text, omitted=())
        weighed.append(replace(before, shown=file.path, loads=Loads.ALWAYS, why=""))
    return weigh_pile(Pile(agent, "given", None, tuple(weighed)))
