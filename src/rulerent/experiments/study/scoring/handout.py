"""The exact prompts of a study, written out for gathering replies elsewhere."""

import json
from pathlib import Path

from rulerent.core.errors import InputError
from rulerent.disk.writing import write_file
from rulerent.experiments.study.files import is_free
from rulerent.experiments.study.opening import open_study, prompt_changes, refuse_changes
from rulerent.experiments.study.prompts import prescribed
from rulerent.experiments.study.scoring.addresses import Addresses, in_a_name
from rulerent.models.messages import messages_of
from rulerent.project.model_config import ModelConfig

CALLS_NAME = "calls.jsonl"


def write_prompts(folder: Path, out: Path) -> int:
    """Each prompt once, and a list of the calls in the order of their waves. Returns how many calls."""
    study = open_study(folder)
    version, addresses = study.current, Addresses(study)
    refuse_changes(list(prompt_changes(version)))
    if not is_free(out):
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
        names = {role: ".".join(filter(None, (call.cell, in_a_name(probe), role, "txt"))) for role in texts}
        if call.round == 1:
            for role in filter(texts.get, texts):
                write_file(out / names[role], texts[role])
        line = {"cell": call.cell, "round": call.round, "probe": probe, "prompt": call.prompt}
        line |= {f"{role}_file": names[role] if texts[role] else None for role in texts}
        line |= {"reply_file": addresses.file_name(call), "settings": _settings(model, call.request.answers)}
        lines.append(json.dumps({**line, "model": None, "cut_off": False, "text": None}) + "\n")
    write_file(out / CALLS_NAME, "".join(lines))
    return len(lines)


def _settings(model: ModelConfig, answers: int) -> dict[str, object]:
    most = model.max_tokens and model.max_tokens * answers
    return {"model": model.model, "temperature": model.temperature, "max_tokens": most}
