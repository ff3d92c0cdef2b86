"""Where Codex finds hooks: in hooks.json and config.toml, in each of its folders."""

import json
import re
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

from rulerent.agents.codex.config import CodexConfig, Layer
from rulerent.agents.codex.files import read_file
from rulerent.agents.hooks.hook import RegisteredHook, finding
from rulerent.agents.hooks.table import HookTable
from rulerent.agents.json_position import JsonPath, line_of
from rulerent.agents.launch import Launch
from rulerent.core.finding import Place, Severity


def codex_tables(launch: Launch, layer: Layer) -> Iterator[HookTable]:
    if table := _json_table(launch, layer):
        yield table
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
    key = f"{launch.root / hook.place.file}:{event}:{hook.position[0]}:{hook.position[1]}"
    user = next((layer.document for layer in config.layers if layer.scope == "user"), {})
    return _table(user, "hooks", "state", key)


def _table(document: Mapping[str, Any], *keys: str) -> Mapping[str, Any]:
    for key in keys:
        document = inner if isinstance(inner := document.get(key), dict) else {}
    return document


def _json_table(launch: Launch, layer: Layer) -> HookTable | None:
    path = layer.folder / "hooks.json"
    shown, line = launch.shown(path), 1
    try:
        text = read_file(path).decode()
        document = json.loads(text)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        fault = f"The file cannot be read ({error.strerror})"
    except json.JSONDecodeError as error:
        reason = "it begins with a byte-order mark" if text.startswith("\ufeff") else error.msg
        fault, line = f"This is not valid JSON ({reason})", error.lineno
    except (ValueError, RecursionError):
        fault = "This is not JSON in UTF-8"
    else:
        if not isinstance(document, dict):
            fault = "The file does not hold an object"
        elif strange := [key for key in document if key not in ("hooks", "description")]:
            fault, line = (
                f"Only `hooks` and `description` may be keys, not {strange[0]!r}",
                line_of(text, (strange[0],)),
            )
        else:
            return HookTable("codex", layer.scope, shown, document.get("hooks", {}), partial(line_of, text))
    table = HookTable("codex", layer.scope, shown, {}, lambda at: 1)
    consequence = f"{fault}, so Codex runs none of the hooks in this file."
    place = Place(shown, line, shown)
    table.void = finding("hook-malformed", Severity.ERROR, place, consequence, "Correct the file.")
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
