"""Reads rulerent.toml."""

import os
from pathlib import Path
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct
from msgspec.structs import replace

from rulerent.agents.protocol import Agent, Event, check_matcher
from rulerent.core.case import strings_in
from rulerent.core.errors import InputError
from rulerent.project.model_config import Text
from rulerent.project.root import CONFIG_NAME
from rulerent.project.sandbox_demand import user_demands_sandbox
from rulerent.syntax.rule_file import Split
from rulerent.syntax.toml_tables import TomlFile, read_toml, unknown_key

Percent = Annotated[float, Meta(ge=0, le=100)]
_NO_CONFIG = "`rulerent init` writes one. For CLAUDE.md or AGENTS.md, `rules` and `ablate` take --prose."
_LISTS = ("files", "corpus", "only", "exclude", "keep", "allow", "skip")
_SCAN_SECONDS = 600
"""A scanner's timeout is for one run over the whole corpus."""
_RESULT_KEYS = ("findings", "path", "id", "line", "scanned", "errors", "format")
_PROGRAM_KEYS = ("run", "split", "timeout", "env", "pass_exits", "warm", "sandbox")
_KEYS_BY_KIND = {
    "hook": (*_PROGRAM_KEYS, "settings", "agent", "event", "matcher"),
    "command": (*_PROGRAM_KEYS, "flags_by"),
    "permissions": ("agent", "mode"),
    "patterns": ("dialect", "ignore_case", "allow", "skip", "named", "timeout"),
    "scanner": ("preset", "run", "results", "suffix", "timeout", "env", "pass_exits", "sandbox"),
}


class PolicyConfig(Struct, frozen=True, forbid_unknown_fields=True):
    name: Text
    kind: Literal["hook", "command", "permissions", "patterns", "scanner"]
    files: Annotated[list[Text], Meta(min_length=1)]
    run: Text | None = None
    settings: Text | None = None
    corpus: list[Text] = []
    only: list[Text] = []
    exclude: list[Text] = []
    keep: list[Text] = []
    split: Split = "syntax"
    flags_by: Literal["output", "exit"] = "output"
    agent: Agent = "claude-code"
    event: Event | None = None
    matcher: str | None = None
    mode: Literal["default", "acceptEdits", "dontAsk", "bypassPermissions"] | None = None
    timeout: Annotated[float, Meta(gt=0, le=3600)] = 10
    env: dict[str, str] = {}
    pass_exits: list[int] = []
    warm: bool = True
    sandbox: bool = False
    """Once read, also true where the whole file or the user demands it."""
    dialect: Literal["python", "re2", "posix"] = "python"
    ignore_case: bool = False
    allow: list[Text] = []
    skip: list[Text] = []
    named: bool | None = None
    preset: Literal["gitleaks", "semgrep"] | None = None
    results: dict[str, str] = {}
    suffix: str | None = None
    min_recall: Percent | None = None
    min_precision: Percent | None = None


class CopyConfig(Struct, frozen=True, forbid_unknown_fields=True):
    skip: list[Text] = []


class Config(Struct, frozen=True, forbid_unknown_fields=True):
    keep: list[Text] = []
    sandbox: bool = False
    """Once read, also true where the user demands it."""
    policy: list[PolicyConfig] = []
    placeholders: dict[str, str | list[str]] = {}
    copy: CopyConfig = CopyConfig()
    prose: dict[str, Any] = {}
    """Checked by `prose_config`, so that a slip there does not stop a sweep of the policies."""


def read_config(root: Path) -> Config:
    file = config_file(root)
    if file is None:
        other = next((path.name for path in sorted(root.glob("*rulerent.*ml"))), None)
        remedy = f"Did you mean {other}? Rename it." if other else _NO_CONFIG
        message = f"There is no {CONFIG_NAME} in {root}, so no policy is known. {remedy}"
        raise InputError(message, slug="no-config")
    tables = file.data.get("policy", [])
    if not isinstance(tables, list):
        raise file.error("a policy is written [[policy]], with two pairs of brackets.", "policy")
    for table in tables:
        for key in _LISTS if isinstance(table, dict) else ():
            if isinstance(table.get(key), str):
                table[key] = [table[key]]
        if isinstance(table, dict) and table.get("kind") == "scanner":
            table.setdefault("timeout", _SCAN_SECONDS)
    config = file.convert(Config)
    for index, (policy, table) in enumerate(zip(config.policy, tables, strict=True)):
        _check(policy, table, [other.name for other in config.policy[:index]], file, index)
    return _sandboxed(config) if config.sandbox or user_demands_sandbox() else config


def _sandboxed(config: Config) -> Config:
    policies = [replace(policy, sandbox="sandbox" in _KEYS_BY_KIND[policy.kind]) for policy in config.policy]
    return replace(config, sandbox=True, policy=policies)


def config_file(root: Path) -> TomlFile | None:
    try:
        return read_toml(root / CONFIG_NAME, CONFIG_NAME, "bad-config")
    except FileNotFoundError:
        pass
    # Notepad and TextEdit add this, and hide it. With no config, `keep` and the floors would not hold.
    if os.path.lexists(root / f"{CONFIG_NAME}.txt"):
        message = f"it is not read under this name. Rename it to {CONFIG_NAME}."
        raise InputError(message, slug="no-config", file=f"{CONFIG_NAME}.txt")
    return None


def _check(
    policy: PolicyConfig, table: dict[str, Any], earlier: list[str], file: TomlFile, index: int
) -> None:
    def refuse(key: str, message: str) -> InputError:
        return file.error(message, "policy", index, key)

    if policy.name in earlier:
        raise refuse("name", f"two policies are named {policy.name!r}. Rename one.")
    for kind, keys in _KEYS_BY_KIND.items():
        for key in keys:
            if key in table and key not in _KEYS_BY_KIND[policy.kind]:
                raise refuse(key, f'`{key}` would have no effect: it belongs to kind = "{kind}". Remove it.')
    if table.get("sandbox") is False and file.data.get("sandbox"):
        raise refuse("sandbox", "`sandbox = true` at the top holds for every policy. Remove one of the two.")
    if policy.kind == "scanner" and (fault := _scanner_fault(policy)):
        raise refuse(*fault)
    if policy.kind in ("hook", "command") and (policy.run is None) == (policy.settings is None):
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
    if policy.settings and policy.settings.endswith(".toml"):
        raise refuse("settings", "hooks in TOML are not read here. Give each its own policy with `run`.")
    for name in policy.env:
        if not name or "=" in name or "\0" in name:
            raise refuse("env", f"{name!r} cannot be the name of an environment variable. Correct it.")
    try:
        check_matcher(policy.matcher, policy.agent)
    except InputError as error:
        raise refuse("matcher", str(error)) from None


def _scanner_fault(policy: PolicyConfig) -> tuple[str, str] | None:
    """The key at fault, and what to say."""
    if policy.run is None and policy.preset is None:
        return "run", f"policy {policy.name!r} needs `preset` or `run`, to say what scans a case."
    if policy.run is not None and "{cases}" not in policy.run:
        return (
            "run",
            "`run` has no {cases}, so it would scan no case. Put that where the folder to scan goes.",
        )
    if unknown := [key for key in policy.results if key not in _RESULT_KEYS]:
        return "results", unknown_key(unknown[0], _RESULT_KEYS)
    if policy.results and "path" not in policy.results:
        return "results", "`results` needs `path`, to say where a finding names its file."
    if policy.results.get("format", "json") not in ("json", "jsonl"):
        return "results", 'the `format` of `results` is "json" or "jsonl". SARIF needs no `results`.'
    if policy.suffix and (not policy.suffix.startswith(".") or {"/", "\0"} & set(policy.suffix)):
        return "suffix", f'{policy.suffix!r} cannot end the name of a file. Write one such as ".py".'
    return None
