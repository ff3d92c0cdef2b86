"""Reads rulerent.toml."""

import difflib
import re
import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal, get_args, get_type_hints

import msgspec
from msgspec import Meta, Struct

from rulerent.agents.protocol import Agent, Event, check_matcher
from rulerent.core.case import strings_in
from rulerent.core.errors import InputError
from rulerent.project.root import CONFIG_NAME
from rulerent.syntax.rule_file import Split

Text = Annotated[str, Meta(min_length=1)]
Percent = Annotated[float, Meta(ge=0, le=100)]
_LISTS = ("files", "corpus", "only", "exclude")
_PROGRAM_KEYS = ("run", "split", "timeout", "env", "pass_exits")
_KEYS_BY_KIND = {
    "hook": (*_PROGRAM_KEYS, "settings", "agent", "event", "matcher"),
    "command": (*_PROGRAM_KEYS, "flags_by"),
    "permissions": ("agent", "mode"),
}


class PolicyConfig(Struct, frozen=True, forbid_unknown_fields=True):
    name: Text
    kind: Literal["hook", "command", "permissions"]
    files: Annotated[list[Text], Meta(min_length=1)]
    run: Text | None = None
    settings: Text | None = None
    corpus: list[Text] = []
    only: list[Text] = []
    exclude: list[Text] = []
    split: Split = "syntax"
    flags_by: Literal["output", "exit"] = "output"
    agent: Agent = "claude-code"
    event: Event | None = None
    matcher: str | None = None
    mode: Literal["default", "acceptEdits", "dontAsk", "bypassPermissions"] | None = None
    timeout: Annotated[float, Meta(gt=0, le=3600)] = 10
    env: dict[str, str] = {}
    pass_exits: list[int] = []
    min_recall: Percent | None = None
    min_precision: Percent | None = None


class CopyConfig(Struct, frozen=True, forbid_unknown_fields=True):
    skip: list[Text] = []


class Config(Struct, frozen=True, forbid_unknown_fields=True):
    policy: list[PolicyConfig] = []
    placeholders: dict[str, str | list[str]] = {}
    copy: CopyConfig = CopyConfig()
    prose: dict[str, Any] = {}


def read_config(root: Path) -> Config:
    try:
        content = (root / CONFIG_NAME).read_bytes()
    except FileNotFoundError:
        message = f"There is no {CONFIG_NAME} in {root}, so no policy is known. `rulerent init` writes one."
        raise InputError(message, slug="no-config") from None
    except OSError as error:
        raise _error(f"it cannot be read ({error.strerror}). Make it a readable file.") from None
    try:
        text = content.decode("utf-16" if content[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig")
        data = tomllib.loads(text)
    except UnicodeError:
        raise _error("it is not UTF-8 text. Save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        line = re.search(r"line (\d+)", str(error))
        raise _error(f"not valid TOML ({error}). Fix the file.", int(line[1]) if line else None) from None

    tables = data.get("policy", [])
    if not isinstance(tables, list):
        raise _error(
            "a policy is written [[policy]], with two pairs of brackets.", _line_of(text, None, "policy")
        )
    for table in tables:
        for key in _LISTS if isinstance(table, dict) else ():
            if isinstance(table.get(key), str):
                table[key] = [table[key]]
    try:
        config = msgspec.convert(data, Config)
    except msgspec.ValidationError as error:
        raise _explained(str(error), text) from None
    for index, (policy, table) in enumerate(zip(config.policy, tables, strict=True)):
        _check(policy, table, [other.name for other in config.policy[:index]], text, index)
    return config


def _check(policy: PolicyConfig, table: dict[str, Any], earlier: list[str], text: str, index: int) -> None:
    def refuse(key: str, message: str) -> InputError:
        return _error(message, _line_of(text, index, key))

    if policy.name in earlier:
        raise refuse("name", f"two policies are named {policy.name!r}. Rename one.")
    for kind, keys in _KEYS_BY_KIND.items():
        for key in keys:
            if key in table and key not in _KEYS_BY_KIND[policy.kind]:
                raise refuse(key, f'`{key}` would have no effect: it belongs to kind = "{kind}". Remove it.')
    if policy.kind != "permissions" and (policy.run is None) == (policy.settings is None):
        either = "either `run` or `settings`" if policy.kind == "hook" else "`run`"
        raise refuse("run", f"policy {policy.name!r} needs {either}, to say what answers a case.")
    for key in ("min_recall", "min_precision"):
        # Read as a percentage, 0.9 would be a floor that nearly anything passes.
        if 0 < table.get(key, 0) < 1:
            raise refuse(
                key, f"`{key}` is in percent, so {table[key]} would hold nothing up. Write 90 for 90%."
            )
    for key in ("run", "settings", "files", "corpus", "env"):
        if any("\0" in text for text in strings_in(table.get(key))):
            raise refuse(key, f"`{key}` holds a NUL character, which no program can be given. Remove it.")
    for name in policy.env:
        if not name or "=" in name or "\0" in name:
            raise refuse("env", f"{name!r} cannot be the name of an environment variable. Correct it.")
    try:
        check_matcher(policy.matcher, policy.agent)
    except InputError as error:
        raise refuse("matcher", str(error)) from None


def _explained(problem: str, text: str) -> InputError:
    cause, _, where = problem.partition(" - at ")
    place = re.match(r"`\$(?:\.policy\[(\d+)\])?(?:\.(\w+))?", where or "`$")
    index, key = (int(place[1]) if place[1] else None, place[2]) if place else (None, None)
    struct = PolicyConfig if index is not None else CopyConfig if key == "copy" else Config
    if unknown := re.search(r"unknown field `(.*)`", cause):
        close = difflib.get_close_matches(unknown[1], struct.__struct_fields__, n=1)
        remedy = (
            f"Did you mean `{close[0]}`?"
            if close
            else f"The keys are: {', '.join(struct.__struct_fields__)}."
        )
        return _error(
            f"`{unknown[1]}` is not a key here, so it would have no effect. {remedy}",
            _line_of(text, index, unknown[1]),
        )
    if missing := re.search(r"missing required field `(.*)`", cause):
        return _error(f"this policy has no `{missing[1]}`. Add it.", _line_of(text, index, ""))
    if "enum value" in cause and key:
        hint = get_type_hints(struct)[key]
        values = [
            value for part in (hint, *get_args(hint)) for value in get_args(part) if isinstance(value, str)
        ]
        cause = f"{cause.rpartition('value ')[2]} is not one of {', '.join(values)}"
    return _error(f"`{key or 'policy'}`: {cause}. Correct the value.", _line_of(text, index, key or ""))


def _line_of(text: str, policy: int | None, key: str) -> int | None:
    """The line of a key in one [[policy]] table, else that of the table."""
    starts = [match.start() for match in re.finditer(r"(?m)^[ \t]*\[\[\s*policy\s*\]\]", text)]
    edges = (
        [*starts, len(text)][policy : policy + 2]
        if policy is not None and policy < len(starts)
        else [0, len(text)]
    )
    found = re.compile(rf"(?m)^[ \t]*\[*{re.escape(key)}\s*[=\]]").search(text, *edges) if key else None
    return (
        text.count("\n", 0, found.start() if found else edges[0]) + 1 if found or policy is not None else None
    )


def _error(message: str, line: int | None = None) -> InputError:
    return InputError(message, slug="bad-config", file=CONFIG_NAME, line=line)
