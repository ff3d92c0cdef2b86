"""The values that were seen to make Claude Code discard a whole settings file. It checks more than these."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from rulerent.agents.json_position import JsonPath

MODES = ("default", "manual", "acceptEdits", "plan", "auto", "dontAsk", "bypassPermissions")


@dataclass(frozen=True)
class Violation:
    path: JsonPath
    wanted: str

    @property
    def reason(self) -> str:
        name = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in self.path)
        return f"`{name[1:]}` is not {self.wanted}"

    @property
    def remedy(self) -> str:
        return f"Make it {self.wanted}."


@dataclass(frozen=True)
class _Type:
    name: str
    accepts: Callable[[Any], bool]
    keys: Mapping[str, "_Type"] | None = None
    items: "_Type | None" = None


def _object(**keys: _Type) -> _Type:
    return _Type("an object", lambda value: isinstance(value, dict), keys=keys)


def _list(items: _Type | None = None) -> _Type:
    return _Type("a list", lambda value: isinstance(value, list), items=items)


_STRING = _Type("a string", lambda value: isinstance(value, str))
_BOOLEAN = _Type("true or false", lambda value: isinstance(value, bool))
_COUNT = _Type(
    "a whole number above 0", lambda value: type(value) in (int, float) and value > 0 and value % 1 == 0
)

_STRINGS = "$schema model apiKeyHelper outputStyle language plansDirectory"
_BOOLEANS = """
    includeCoAuthoredBy enableAllProjectMcpServers disableAllHooks alwaysThinkingEnabled respectGitignore
    spinnerTipsEnabled autoMemoryEnabled
"""
_STRING_LISTS = "enabledMcpjsonServers disabledMcpjsonServers claudeMdExcludes"

_SETTINGS = _object(
    **dict.fromkeys(_STRINGS.split(), _STRING),
    **dict.fromkeys(_BOOLEANS.split(), _BOOLEAN),
    **dict.fromkeys(_STRING_LISTS.split(), _list(_STRING)),
    env=_object(),
    enabledPlugins=_object(),
    cleanupPeriodDays=_COUNT,
    statusLine=_Type("an object with a `type`", lambda value: isinstance(value, dict) and "type" in value),
    sandbox=_object(enabled=_BOOLEAN),
    attribution=_Type(
        "an object", lambda value: isinstance(value, dict | bool), keys={"commit": _STRING, "pr": _STRING}
    ),
    permissions=_object(
        allow=_list(),
        ask=_list(),
        deny=_list(),
        additionalDirectories=_list(_STRING),
        defaultMode=_Type(f"one of {', '.join(MODES)}", lambda value: value in MODES),
        disableBypassPermissionsMode=_Type('"disable"', lambda value: value == "disable"),
    ),
)


def first_violation(document: dict[str, Any]) -> Violation | None:
    return next(_violations(document, _SETTINGS, ()), None)


def _violations(value: object, expected: _Type, path: JsonPath) -> Iterator[Violation]:
    if not expected.accepts(value):
        yield Violation(path, expected.name)
    elif isinstance(value, dict) and expected.keys:
        for key, member in value.items():
            if key in expected.keys:
                yield from _violations(member, expected.keys[key], (*path, key))
    elif isinstance(value, list) and expected.items:
        for index, item in enumerate(value):
            yield from _violations(item, expected.items, (*path, index))
