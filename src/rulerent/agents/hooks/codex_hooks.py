"""Where Codex finds hooks: in hooks.json and config.toml, in each of its folders."""

import codecs
import json
import re
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

from rulerent.agents.codex.config import CodexConfig, Layer
from rulerent.agents.hooks.hook import RegisteredHook
from rulerent.agents.hooks.table import HookTable
from rulerent.agents.json_position import JsonPath, line_of
from rulerent.agents.launch import Launch
from rulerent.core.finding import Place, Severity, finding
from rulerent.core.hints import did_you_mean, json_slip
from rulerent.core.limits import SETTINGS_SIZE
from rulerent.disk.reading import read_bytes

_KEYS = ("hooks", "description")
_CORRECT = "Correct the file."


def codex_tables(launch: Launch, layer: Layer) -> Iterator[HookTable]:
    path = layer.folder / "hooks.json"
    try:
        yield json_table(read_bytes(path, SETTINGS_SIZE), layer.scope, launch.shown(path))
    except (FileNotFoundError, NotADirectoryError):
        pass
    except OSError as error:
        yield _void(layer.scope, launch.shown(path), f"The file cannot be read ({error.strerror})")
    if "hooks" in layer.document:
        yield HookTable(
            "codex", layer.scope, layer.shown, layer.document["hooks"], partial(_toml_line, layer.text)
        )


def codex_switch(config: CodexConfig) -> Place | None:
    """The setting that switches all hooks off."""
    for layer in reversed([layer for layer in config.layers if layer.is_loaded]):
        features = _table(layer.document, "features")
        if (is_on := features.get("hooks", features.get("codex_hooks"))) is not None:
            return None if is_on else layer.place("features")
    return None


def user_verdict(hook: RegisteredHook, launch: Launch, config: CodexConfig) -> Mapping[str, Any]:
    """What Codex recorded when the user reviewed the hook: `enabled` and `trusted_hash`."""
    event = re.sub("(?<!^)(?=[A-Z])", "_", hook.event).lower()
    key = f"{launch.root / hook.file}:{event}:{hook.position[0]}:{hook.position[1]}"
    user = next((layer.document for layer in config.layers if layer.scope == "user"), {})
    return _table(user, "hooks", "state", key)


def _table(document: Mapping[str, Any], *keys: str) -> Mapping[str, Any]:
    for key in keys:
        document = inner if isinstance(inner := document.get(key), dict) else {}
    return document


def json_table(content: bytes, scope: str, shown: str) -> HookTable:
    """The hooks of a hooks.json."""
    if content.startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return _void(scope, shown, "The file begins with a byte-order mark", "Save it as UTF-8 without one.")
    try:
        text = content.decode()
        document = json.loads(text)
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        return _void(scope, shown, "This is not UTF-8", "Save it as UTF-8.", line)
    except json.JSONDecodeError as error:
        remedy = f"{json_slip(error)} {_CORRECT}".lstrip()
        return _void(scope, shown, f"This is not valid JSON ({error.msg})", remedy, error.lineno)
    except (ValueError, RecursionError):
        return _void(scope, shown, "A value in it is too long or nested too deeply")
    if not isinstance(document, dict):
        return _void(scope, shown, "The file does not hold an object")
    if strange := [key for key in document if key not in _KEYS]:
        fault = f"Only `hooks` and `description` may be keys, not {strange[0]!r}"
        remedy = did_you_mean(strange[0], _KEYS).lstrip() or "Remove the key."
        return _void(scope, shown, fault, remedy, line_of(text, (strange[0],)))
    return HookTable("codex", scope, shown, document.get("hooks", {}), partial(line_of, text))


def _void(scope: str, shown: str, fault: str, remedy: str = _CORRECT, line: int = 1) -> HookTable:
    table = HookTable("codex", scope, shown, {}, lambda at: 1)
    consequence = f"{fault}, so Codex runs none of the hooks in this file."
    table.void = finding("hook-malformed", Severity.ERROR, Place(shown, line, shown), consequence, remedy)
    table.findings.append(table.void)
    return table


def _toml_line(text: str, path: JsonPath) -> int:
    """Follows `[[hooks.Event]]` headers. For inline tables it gets as far as the event."""
    at = 0
    names: list[str] = []
    for step in path:
        if isinstance(step, int):
            pattern = rf"^[ \t]*\[\[ *{re.escape('.'.join(names))} *\]\]"
        else:
            names.append(step)
            pattern = rf"^[ \t]*(?:\[+ *{re.escape('.'.join(names))}\b|(?:hooks\.)?{re.escape(step)} *=)"
        starts = [match.start() for match in re.compile(pattern, re.M).finditer(text, at)]
        at = next(iter(starts[step if isinstance(step, int) else 0 :]), at)
    return text.count("\n", 0, at) + 1
