"""The exact prompts of a study, written out for gathering replies elsewhere."""

import json
from pathlib import Path

import msgspec

from rulerent.core.errors import InputError
from rulerent.experiments.study.files import write_text
from rulerent.experiments.study.opening import open_study
from rulerent.experiments.study.prompts import prescribed, prompt_hashes
from rulerent.experiments.study.scoring.addresses import Addresses
from rulerent.models.messages import messages_of

CALLS_NAME = "calls.jsonl"


def write_prompts(folder: Path, out: Path) -> int:
    """Each prompt once, and a list of the calls in the order of their waves. Returns how many calls."""
    study = open_study(folder)
    version, addresses = study.current, Addresses(study)
    if prompt_hashes(version.design, version.probes, version.piles) != dict(version.prompts):
        message = (
            f"rulerent {version.stamp.release} locked these prompts, and this release words them otherwise. "
            "Use that release, or record the change with `rulerent study amend`."
        )
        raise InputError(message, slug="study-changed", file=str(folder))
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise InputError(
            "it exists, and is not written over. Name a new folder.", slug="exists", file=str(out)
        )
    out.mkdir(parents=True, exist_ok=True)
    lines = []
    for call in prescribed(version):
        model = version.design.model[call.model]
        messages = messages_of(call.request, model.channel)
        probe = addresses.probe_of(call)
        texts = {"system": messages.system_text, "user": messages.user_text}
        names = {role: ".".join(filter(None, (call.cell, probe, role, "txt"))) for role in texts}
        if call.round == 1:
            for role in filter(texts.get, texts):
                write_text(out, names[role], texts[role])
        line = {"cell": call.cell, "round": call.round, "probe": probe, "prompt": call.prompt}
        line |= {f"{role}_file": names[role] if texts[role] else None for role in texts}
        line |= {"reply_file": addresses.file_name(call), "settings": _settings(model, call.request.answers)}
        lines.append(json.dumps({**line, "model": None, "cut_off": False, "text": None}) + "\n")
    write_text(out, CALLS_NAME, "".join(lines))
    return len(lines)


def _settings(model: msgspec.Struct, answers: int) -> dict[str, object]:
    given = msgspec.to_builtins(model)
    most = given["max_tokens"] and given["max_tokens"] * answers
    return {"model": given["model"], "temperature": given["temperature"], "max_tokens": most}
