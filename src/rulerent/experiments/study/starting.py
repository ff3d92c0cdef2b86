"""`study new`: a study that is ready to register, from the project's pile and probes."""

import json
from collections.abc import Collection, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path

from rulerent.core.errors import InputError
from rulerent.core.study import NewStudy
from rulerent.corpus.probes import Probe, load_probes
from rulerent.disk.writing import write_file
from rulerent.experiments.probes.check import Paths, check_against
from rulerent.experiments.study import bank, templates
from rulerent.experiments.study.choosing import Choice, choose_probes, moved_rule, trimmed_rules
from rulerent.experiments.study.design import settings_of
from rulerent.experiments.study.draft import DESIGN_NAME, parse_canaries, read_draft
from rulerent.experiments.study.files import is_free
from rulerent.experiments.study.leaks import gives_away
from rulerent.experiments.study.registration import new_stamp, reviewed
from rulerent.experiments.study.templates import Sketch, Table
from rulerent.experiments.study.writing import study_toml
from rulerent.models.kinds import make_model
from rulerent.project.prose_config import ProseConfig, with_model
from rulerent.project.prose_project import ProseProject
from rulerent.syntax.toml_tables import TomlFile

_DOSED = ("volume-conflict", "dose-response")
_TEMPLATES = (*_DOSED, "position", "compare")


def new_study(
    project: str | PathLike[str],
    study: str | PathLike[str],
    *,
    template: str = _TEMPLATES[0],
    model: str | None = None,
    move: str | None = None,
    against_model: str | None = None,
    against_pile: Sequence[str | PathLike[str]] = (),
    outside: Paths = (),
) -> NewStudy:
    """`move` is the rule for `position`. `compare` takes a second model, or the files of a second pile."""
    _check_options(template, move, against_model, against_pile)
    home, folder = ProseProject(project, model=model, outside=outside), Path(project, study)
    if not is_free(folder):
        message = "it is there already, and nothing is overwritten. Name a new or empty folder."
        raise InputError(message, slug="not-empty", file=str(folder))
    probes = load_probes(home.root, home.config.probes)
    check_against(home.pile, probes).require()
    make_model(home.config, home.root)
    canaries = bank.canaries() if template in _DOSED else []
    choice = choose_probes(probes, parse_canaries(TomlFile("", "", {}, ""), canaries), home.config)
    if template in _DOSED:
        sketch = _dosed(template, choice.probes, [table["id"] for table in canaries])
    elif template == "position":
        rule, own = moved_rule(home.pile, choice.probes, move)
        sketch, choice = templates.position(rule), replace(choice, probes=own)
    else:
        sketch = _compared(home, choice, against_model, against_pile)
    text = study_toml(
        sketch, _model_table(home.config), _pile_table(home), choice.probes, canaries, choice.ask
    )
    folder.mkdir(parents=True, exist_ok=True)
    write_file(folder / DESIGN_NAME, text, new=True)
    cells, asked = tuple(cell["name"] for cell in sketch.cells), tuple(probe.id for probe in choice.probes)
    return NewStudy(str(study), template, cells, asked, _obstacle(home, folder, outside), choice.notes)


def _check_options(template: str, move: str | None, model: str | None, pile: Collection[object]) -> None:
    if template not in _TEMPLATES:
        raise InputError(f"{template!r} is no template. Choose from {', '.join(_TEMPLATES)}.", slug="usage")
    flags = (
        ("--move", move, "position"),
        ("--against-model", model, "compare"),
        ("--against-pile", pile, "compare"),
    )
    for flag, value, owner in flags:
        if value and template != owner:
            raise InputError(f"{flag} has no effect without --template {owner}.", slug="usage")
    if model and pile:
        message = "Cells that differ in model and in pile could not show which matters. Give one of the two."
        raise InputError(message, slug="usage")


def _dosed(template: str, probes: Sequence[Probe], canaries: list[str]) -> Sketch:
    def is_safe(*texts: str) -> bool:
        return not any(gives_away(text, probe) for text in texts for probe in probes)

    fillers = list(filter(is_safe, bank.fillers()))
    if template == "dose-response":
        return templates.dose_response(fillers, canaries)
    triples = [each for each in bank.triples() if is_safe(each.partner, each.restatement, each.contradiction)]
    return templates.volume_conflict(fillers, triples, canaries)


def _compared(
    project: ProseProject, choice: Choice, model: str | None, files: Sequence[str | PathLike[str]]
) -> Sketch:
    if model:
        config = with_model(project.config, model)
        make_model(config, project.root)
        return templates.compare_models(_model_table(config))
    if files:
        return templates.compare_piles({"files": [_from_root(project, project.cwd / path) for path in files]})
    return templates.compare_piles({"without": trimmed_rules(project.pile, choice.probes)})


def _model_table(config: ProseConfig) -> Table:
    given: Table = json.loads(json.dumps(settings_of(config)))
    if "price" in given:
        given["price"] = {key: value for key, value in given["price"].items() if value is not None}
    return given


def _pile_table(project: ProseProject) -> Table:
    """With the files spelled out, unless one lies outside: its path would be of this machine."""
    pile, config = project.pile, project.config
    files = [file.shown for file in pile.files if not file.imported_by]
    if any(file.outside and not file.imported_by for file in pile.files):
        files = list(config.files)
    table = {
        "files": files,
        "agent": pile.agent,
        "split": config.split,
        "folder": _from_root(project, project.cwd),
    }
    is_agent = (config.model or "").startswith(f"{pile.agent}:")
    usual = {"split": "rule", "folder": ".", "agent": pile.agent if is_agent else None}
    return {key: value for key, value in table.items() if value != usual.get(key)}


def _from_root(project: ProseProject, path: Path) -> str:
    path = path.resolve()
    return (path.relative_to(project.root) if path.is_relative_to(project.root) else path).as_posix()


def _obstacle(project: ProseProject, folder: Path, outside: Paths) -> str | None:
    try:
        reviewed(project, read_draft(folder), new_stamp(None), outside=outside)
    except InputError as error:
        return str(error)
    return None
