"""A sample is a small project as one release left it, with the interface that this release had.

    python tests/format_samples.py 0.2

records the next one from the newest. A released sample is never edited.
"""

import argparse
import inspect
import json
import os
import shutil
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

from in_process import InProcess
from servers import Server

import rulerent
from rulerent.cli.arguments import build_parser

FOLDER = Path(__file__).parent / "formats"
SAMPLES = sorted(path.parent for path in FOLDER.glob("*/project"))
STATE = (".rulerent", "rulerent.lock", "study")
_LOADED_BY_TOOLS = ("AGENTS.md", "rulerent.toml", "rulerent.lock", ".gitignore")
TOUR = (
    "scan --no-user",
    "weigh --no-user --by rule --price 3",
    "explain wipe --no-user",
    "explain wipe --no-user --agent codex",
    "init --print",
    "rules",
    "bench",
    "ablate --policy guard --parts",
    "ablate --policy guard --rule wipe-all-force",
    "ablate --shard 1/1",
    "merge",
    "ablate --gate",
    "ablate --policy nothing",
    "cases suggest --policy guard -o ../suggested.jsonl",
    "cases replay session.jsonl --all-projects --no-user",
    "probes check",
    "probes draft --no-model -o ../drafted.toml",
    "ablate --prose --plan",
    "ablate --prose --yes",
    "study new study --template compare",
    "study register study",
    "study run study --yes",
    "study score study",
    "prune",
    "gate --record",
    "gate",
    "report",
)


def unpack(sample, root):
    """Its files get the names that agents and tools load."""
    project = InProcess(root)
    for source in (path for path in (sample / "project").rglob("*") if path.is_file()):
        name = source.relative_to(sample / "project").as_posix()
        target = root / name.replace("dot-", ".").removesuffix(".in")
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, target)
    return project


def _pack(root, sample):
    for source in (path for path in root.rglob("*") if path.is_file()):
        parts = [f"dot-{part[1:]}" if part[0] == "." else part for part in source.relative_to(root).parts]
        target = sample.joinpath(
            "project", *parts[:-1], parts[-1] + ".in" * (source.name in _LOADED_BY_TOOLS)
        )
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, target)


def _reply(request):
    if "You write tests" in request.text:
        check = {"all": [{"contains": "404"}, {"max_words": 20}]}
        asks = (
            "Which status has a missing page?",
            "What does a dead link return?",
            "Name the not-found code.",
        )
        return json.dumps([{"ask": ask, "pass_if": check, "good": ["404"], "bad": ["Well"]} for ask in asks])
    return f"{'pnpm' if 'Use pnpm' in request.text else 'npm'} add lodash, and UTC"


@contextmanager
def model():
    with Server(_reply) as server, patch.dict(os.environ, OPENAI_BASE_URL=server.url()):
        yield server


def tour(project):
    """Starts from the user's own files. Gives the exit status of each command, and the fields of its JSON."""
    for path in (project.root / name for name in STATE):
        shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)
    with model():
        runs = {line: project.run(*line.split(), "--json") for line in TOUR}
    return {line: sorted({f"exit {run.status}", *_fields(run.json)}) for line, run in runs.items()}


def _fields(value, path=""):
    if path == ".shard":  # only `merge` reads it
        return
    if isinstance(value, dict):
        for key, item in value.items():
            yield f"{path}.{key}"
            yield from _fields(item, f"{path}.{key}")
    elif isinstance(value, list):
        for item in value:
            yield from _fields(item, f"{path}[]")
    elif value is not None:
        yield f"{path} {'number' if type(value) in (int, float) else type(value).__name__}"


def flags(parser=None, name="rulerent"):
    found = {name: []}
    for action in (parser or build_parser())._actions:
        if isinstance(action, argparse._SubParsersAction):
            for word, command in action.choices.items():
                found |= flags(command, f"{name} {word}")
            continue
        for flag in action.option_strings:
            found[name] += [flag, *(f"{flag} {choice}" for choice in action.choices or ())]
    return found


def parameters():
    def described(name):
        exported = getattr(rulerent, name)
        if name == "Verdict":
            return [f"{member.name} = {member}" for member in exported]
        return [_parameter(*each) for each in enumerate(inspect.signature(exported).parameters.values())]

    return {name: described(name) for name in rulerent.__all__}


def _parameter(place, parameter):
    position = "" if parameter.kind == parameter.KEYWORD_ONLY else f" at {place}"
    return parameter.name + position + ("" if parameter.default is parameter.empty else "?")


def record(release):
    with tempfile.TemporaryDirectory() as folder, patch.dict(os.environ, HOME=folder):
        project = unpack(SAMPLES[-1], Path(folder, "project"))
        interface = {"flags": flags(), "parameters": parameters(), "json": tour(project)}
        shutil.rmtree(FOLDER / release, ignore_errors=True)
        _pack(project.root, FOLDER / release)
        with model():
            interface["verdicts"] = project.ablate().verdicts | project.ablate("--prose").verdicts
    tables = (f" {json.dumps(name)}: {_a_line_each(table)}" for name, table in interface.items())
    (FOLDER / release / "interface.json").write_text("{\n" + ",\n".join(tables) + "\n}\n")


def _a_line_each(table):
    return "{\n" + ",\n".join(f"  {json.dumps(key)}: {json.dumps(table[key])}" for key in table) + "\n }"


if __name__ == "__main__":
    record(sys.argv[1])
