"""Mistyped keys and file names, which make Claude Code pass over a guard without a word."""

from collections.abc import Iterator, Mapping, Sequence

from rulerent.agents.claude.scopes import SettingsFile, settings_paths
from rulerent.agents.json_position import JsonPath, line_of
from rulerent.agents.launch import Launch
from rulerent.core.finding import Finding, Severity
from rulerent.core.hints import meant
from rulerent.disk.reading import is_file

# Claude Code has many more keys, and gains new ones, so only a near miss of one of these is reported.
_AT_TOP = ("permissions", "hooks", "disableAllHooks")
_IN_PERMISSIONS = ("allow", "ask", "deny", "defaultMode", "additionalDirectories")
_IN_GROUP = ("matcher",)
_OTHER_WORDS = {"allowed": "allow", "denied": "deny"}


def slip_findings(launch: Launch, files: Sequence[SettingsFile]) -> Iterator[Finding]:
    for file in files:
        for at, holder, keys in _holders(file):
            for key in holder:
                if guess := _meant_key(key, keys):
                    line = line_of(file.text, (*at, key))
                    consequence = f"Claude Code has no key {key!r} here, so what it holds has no effect."
                    remedy = f"Did you mean {guess!r}?"
                    yield Finding(
                        "mistyped-key", Severity.WARNING, file.shown, line, key, consequence, remedy
                    )
    for _, path in settings_paths(launch):
        if is_file(misnamed := path.with_name(f"{path.name}.txt")) and not is_file(path):
            shown, remedy = launch.shown(misnamed), f"Rename it to {path.name}."
            consequence = "Claude Code does not read it under this name, which an editor may have hidden."
            yield Finding("misnamed-settings", Severity.WARNING, shown, 1, shown, consequence, remedy)


def _holders(file: SettingsFile) -> Iterator[tuple[JsonPath, Mapping[str, object], Sequence[str]]]:
    yield (), file.document, _AT_TOP
    yield ("permissions",), file.permissions, _IN_PERMISSIONS
    table = file.document.get("hooks")
    for event, groups in table.items() if isinstance(table, dict) else ():
        for number, group in enumerate(groups if isinstance(groups, list) else ()):
            if isinstance(group, dict):
                yield ("hooks", event, number), group, _IN_GROUP


def _meant_key(key: str, keys: Sequence[str]) -> str | None:
    """A key such as `_deny` is switched off on purpose."""
    if key in keys or not key[:1].isalpha():
        return None
    return meant(_OTHER_WORDS.get(key, key), keys, cutoff=0.85)
