"""Probes as TOML."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from rulerent.core.probe import Probe
from rulerent.core.toml_text import plainest_string
from rulerent.corpus.probes.reading import KEYS

_WIDTH = 100


def probes_toml(probes: Iterable[Probe]) -> str:
    """Reading it gives equal probes. Predicates and examples come as they were written."""
    return "\n".join(table_toml(probe_table(probe)) for probe in probes)


def probe_table(probe: Probe) -> dict[str, Any]:
    table = {
        **probe.written,
        "id": probe.id,
        "rule": list(probe.rule) if probe.rule[1:] else probe.rule[0],
        "class": probe.declared_class,
        "drafted_by": probe.drafted_by,
        "task": True if probe.task else None,
        "check": probe.task and probe.task.check,
        "ask": probe.ask,
    }
    return {key: table[key] for key in KEYS if table.get(key) is not None}


def table_toml(table: Mapping[str, Any]) -> str:
    lines = ["[[probe]]"]
    for key, value in table.items():
        text = _value(value)
        if isinstance(value, list) and len(text) > _WIDTH:
            text = "[\n" + "".join(f"  {_value(item)},\n" for item in value) + "]"
        lines.append(f"{key:<7} = {text}")
    return "\n".join(lines) + "\n"


def _value(value: object) -> str:
    if isinstance(value, str):
        return plainest_string(value)
    if isinstance(value, list):
        return f"[{', '.join(map(_value, value))}]"
    if isinstance(value, dict):
        pairs = ", ".join(f"{_key(key)} = {_value(item)}" for key, item in value.items())
        return f"{{ {pairs} }}" if pairs else "{}"
    return str(value).lower()


def _key(key: str) -> str:
    return key if re.fullmatch(r"[A-Za-z0-9_-]+", key) else plainest_string(key)
