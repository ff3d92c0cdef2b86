"""study.toml as it stands on disk, with every name in it resolved."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import msgspec

from rulerent.core.errors import InputError
from rulerent.core.hints import did_you_mean
from rulerent.corpus.probes import Probe, parse_probes
from rulerent.disk.inside import require_self_contained
from rulerent.experiments.study.design import MAIN, NO_PILE, Design, Entry
from rulerent.syntax.toml_tables import Steps, TomlFile, read_toml

DESIGN_NAME = "study.toml"
_CANARY_KEYS = ("id", "text", "pass_if", "good", "bad")


@dataclass(frozen=True)
class Draft:
    file: TomlFile
    design: Design
    probes: tuple[Probe, ...]
    canaries: tuple[Probe, ...]
    """Each one's `ask` is its instruction. It is judged on a whole reply."""


def require_study(folder: Path) -> None:
    if not (folder / DESIGN_NAME).is_file():
        message = f"there is no {DESIGN_NAME} here, so it is no study. `rulerent study new` writes one."
        raise InputError(message, slug="no-study", file=str(folder))
    # What a study holds is sent to a model, and quoted in reports.
    require_self_contained(folder)


def read_draft(folder: Path) -> Draft:
    require_study(folder)
    return parse_draft(read_toml(folder / DESIGN_NAME, DESIGN_NAME, "bad-study"))


def parse_draft(file: TomlFile) -> Draft:
    design = file.convert(Design)
    probes = parse_probes(replace(file, data={"probe": list(design.probe)}))
    if len(probes) < len(design.probe):
        raise file.error("a probe is an unfinished stub. Fill in its `ask` and `pass_if`.", "probe", 0)
    draft = Draft(file, design, tuple(probes), parse_canaries(file, design.canary))
    _check_names(draft)
    _check_hypotheses(draft)
    _check_entries(draft)
    return draft


def parse_canaries(file: TomlFile, tables: Sequence[dict[str, Any]]) -> tuple[Probe, ...]:
    as_probes = []
    for index, table in enumerate(tables):
        keys = f"A canary has the keys {', '.join(_CANARY_KEYS)}."
        if (key := min({*table} - {*_CANARY_KEYS}, default=None)) is not None:
            hint = did_you_mean(key, _CANARY_KEYS, "`{}`")
            raise file.error(f"`{key}` is not a key here.{hint} {keys}", "canary", index, key)
        if key := min({*_CANARY_KEYS} - {*table}, default=None):
            raise file.error(f"this canary has no `{key}`. {keys}", "canary", index)
        rest = {key: value for key, value in table.items() if key != "text"}
        as_probes.append({**rest, "rule": table["id"], "ask": table["text"]})
    # With the headers swapped, an error in a canary gets the canary's line.
    text = file.text.replace("[[probe]]", "[[other]]").replace("[[canary]]", "[[probe]]")
    return tuple(parse_probes(replace(file, text=text, data={"probe": as_probes}))) if tables else ()


def _check_names(draft: Draft) -> None:
    design, file = draft.design, draft.file
    named = {
        "hypothesis": [each.name for each in design.hypothesis],
        "cell": [each.name for each in design.cell],
        "probe": [each.id for each in draft.probes],
        "canary": [each.id for each in draft.canaries],
    }
    for table, names in named.items():
        for index, name in enumerate(names):
            if name in names[:index]:
                raise file.error(f"an earlier {table} is named {name!r} too. Rename one.", table, index)
    for table in ("pile", "model"):
        if MAIN not in getattr(design, table):
            raise file.error(f"there is no [{table}.{MAIN}]. Add it.", table)
    if NO_PILE in design.pile:
        raise file.error(f'"{NO_PILE}" stands for no pile at all. Rename this one.', "pile", NO_PILE)
    for index, cell in enumerate(design.cell):
        _require(file, cell.pile, [*design.pile, NO_PILE], "pile", ("cell", index, "pile"))
        _require(file, cell.model, design.model, "model", ("cell", index, "model"))
        for name in cell.dose:
            _require(file, name, design.instructions, "list of instructions", ("cell", index, "dose"))


def _check_hypotheses(draft: Draft) -> None:
    file, cells = draft.file, [cell.name for cell in draft.design.cell]
    for index, each in enumerate(draft.design.hypothesis):
        for key in ("cell", "against", "predicts", "varies"):
            value, steps = getattr(each, key), ("hypothesis", index, key)
            if each.measure == "volume-record":
                if value is not None:
                    raise file.error(f"`{key}` would have no effect on the volume record. Remove it.", *steps)
            elif value is None and key != "varies":
                raise file.error(f"hypothesis {each.name} has no `{key}`. Add it.", *steps)
            elif key in ("cell", "against"):
                _require(file, value, cells, "cell", steps)


def _check_entries(draft: Draft) -> None:
    file, canaries = draft.file, [canary.id for canary in draft.canaries]
    for name, entries in draft.design.instructions.items():
        for place, entry in enumerate(entries, 1):
            if not isinstance(entry, Entry):
                continue
            keys = sorted(msgspec.to_builtins(entry))
            if keys not in (["canary"], ["text"], ["restates", "text"], ["contradicts", "text"]):
                message = (
                    f"instruction {place} of `{name}` has the keys {keys}. Give `canary` alone, or `text` "
                    "with `restates` or `contradicts`."
                )
                raise file.error(message, "instructions", name)
            if entry.canary:
                _require(file, entry.canary, canaries, "canary", ("instructions", name))


def _require(file: TomlFile, name: str, known: Collection[str], noun: str, steps: Steps) -> None:
    if name not in known:
        remedy = f"Choose from {', '.join(known)}." if known else "Add it."
        raise file.error(f"no {noun} is named {name!r}.{did_you_mean(name, known)} {remedy}", *steps)
