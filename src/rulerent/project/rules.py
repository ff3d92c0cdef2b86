"""A policy's `files`, resolved to its rules."""

import glob
import os
import re
import shlex
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path

from rulerent.agents.command_line import read_command
from rulerent.agents.script_text import text_fault
from rulerent.core.errors import InputError
from rulerent.core.hints import did_you_mean
from rulerent.core.limits import RULES
from rulerent.core.rule import Rule
from rulerent.disk.globs import matches
from rulerent.disk.inside import place_in, require_inside
from rulerent.disk.missing import path_hint
from rulerent.disk.reading import is_file, is_folder
from rulerent.project.config import PolicyConfig
from rulerent.project.root import CONFIG_NAME
from rulerent.syntax.naming import Namer
from rulerent.syntax.rule_file import RuleFile, read_rule_file

_LITTER = re.compile(r"(?:^|/)(?:__pycache__/|(?:\.DS_Store|\._[^/]*|Thumbs\.db|desktop\.ini)$)")
"""What Python, macOS and Windows leave in a folder."""


@dataclass(frozen=True)
class PolicyRules:
    config: PolicyConfig
    files: tuple[RuleFile, ...]
    programs: tuple[RuleFile, ...]
    """Scripts that `run` names and `files` does not. They are only watched for crashes."""
    rules: tuple[Rule, ...]
    excluded: tuple[Rule, ...]
    skipped: frozenset[Rule] = frozenset()
    """Those of the excluded rules that do not act either."""

    @property
    def is_permissions(self) -> bool:
        """Its rules are an agent's entries, and no regexes."""
        return self.config.kind == "permissions"

    def file_of(self, rule: Rule) -> RuleFile:
        return next(file for file in self.files if file.path == rule.file)


def resolve_rules(root: Path, config: PolicyConfig) -> PolicyRules:
    namer = Namer()
    paths: dict[str, bool] = {}
    for entry in config.files:
        for path in expand_entry(root, entry, config):
            paths.setdefault(path, not is_file(root / entry))
    skipped: set[Rule] = set()
    if config.kind == "permissions":
        files = _permission_files(root, list(paths), config, namer)
    elif config.kind == "scanner":
        from rulerent.project.scanner_files import scanner_files

        files = scanner_files(root, paths, config, namer)
    elif config.kind == "patterns":
        files, skipped = _pattern_files(root, paths, config, namer)
    else:
        files = tuple(
            RuleFile(path, read_rule_file(root, path), namer, config.split, globbed)
            for path, globbed in paths.items()
        )
    found = [rule for file in files for rule in file.rules]
    RULES.check(len(found), CONFIG_NAME)
    _check_start(root, config, files)
    only = _named_by(config, "only", found) if config.only else set(found)
    chosen = only - _named_by(config, "exclude", found) - skipped
    return PolicyRules(
        config,
        files,
        tuple(_programs(root, config.run or "", set(paths))),
        tuple(rule for rule in found if rule in chosen),
        tuple(rule for rule in found if rule not in chosen),
        frozenset(skipped),
    )


def _check_start(root: Path, config: PolicyConfig, files: Sequence[RuleFile]) -> None:
    """Says why a hook would not start, which its trials would show only as misses or crashes."""
    if config.settings:
        from rulerent.agents.settings import read_hooks

        require_inside(root, config.settings, f"`settings` of policy {config.name!r}", file=CONFIG_NAME)
        if not is_file(root / config.settings):
            raise _missing(root, config, "settings", config.settings)
        read_hooks(root / config.settings, config.agent, config.settings)
    for file in files:
        if "/" in file.path and file.path.replace("/", "\\") in (config.run or ""):
            file.warnings.append(
                f"`run` of policy {config.name!r} is read by the shell, so write {file.path} with /."
            )
    by_place = {file.path: file for file in files}
    for start in read_command(config.run or "", root, config.agent).starts:
        script = by_place.get(place_in(root, start.path) or "")
        if script and (fault := text_fault(script.content, " ".join(start.runner))):
            script.warnings.append(f"{script.path} {fault.cause}. {fault.remedy}")


def has_rules(root: Path, path: str) -> bool:
    try:
        return bool(RuleFile(path, read_rule_file(root, path), Namer()).rules)
    except InputError:
        return False


def _permission_files(
    root: Path, paths: list[str], config: PolicyConfig, namer: Namer
) -> tuple[RuleFile, ...]:
    from rulerent.project.permission_files import ClaudeSettings, CodexRules, launch_for

    is_codex = config.agent == "codex" or paths[0].endswith(".rules")
    if strays := [path for path in paths if path.endswith(".rules") != is_codex]:
        message = (
            f"`files` of policy {config.name!r} has {strays[0]}, which does not fit. Name either Claude "
            "Code's settings files or Codex's .rules files."
        )
        raise InputError(message, slug="bad-config", file=CONFIG_NAME)
    if is_codex and config.mode:
        message = f"`mode` of policy {config.name!r} would have no effect on Codex's rules. Remove it."
        raise InputError(message, slug="bad-config", file=CONFIG_NAME)
    kind, launch = CodexRules if is_codex else ClaudeSettings, launch_for(root, paths[0])
    return tuple(kind(path, read_rule_file(root, path), namer, launch) for path in paths)


def _pattern_files(
    root: Path, paths: dict[str, bool], config: PolicyConfig, namer: Namer
) -> tuple[tuple[RuleFile, ...], set[Rule]]:
    """With the rules that are skipped."""
    from rulerent.project.pattern_lists.file import PatternFile
    from rulerent.project.pattern_lists.roles import assign_roles

    files = tuple(
        PatternFile(path, read_rule_file(root, path), namer, config.named, globbed)
        for path, globbed in paths.items()
    )
    return files, assign_roles(files, partial(_named_by, config))


def _named_by(config: PolicyConfig, key: str, found: Sequence[Rule]) -> set[Rule]:
    by_file = config.kind == "patterns"
    named: set[Rule] = set()
    for pattern in getattr(config, key):
        rules = [rule for rule in found if _is_named(rule, pattern, by_file)]
        if found and not rules:
            holders = {name: None for rule in found for name in (*rule.scopes, *[rule.file] * by_file)}
            hint = did_you_mean(pattern, [*holders, *(rule.id for rule in found)])
            message = (
                f"`{key}` of policy {config.name!r} has {pattern!r}, which names no rule.{hint} Use a "
                f"rule's id, or one of the names that hold rules: {', '.join(holders) or 'none'}."
            )
            raise InputError(message, slug="unknown-scope", file=CONFIG_NAME)
        named.update(rules)
    return named


def _is_named(rule: Rule, pattern: str, by_file: bool) -> bool:
    names = (rule.id, *rule.scopes, ".".join(rule.scopes), *[rule.file] * by_file)
    return any(name == pattern or fnmatchcase(name, pattern) for name in names)


def expand_entry(root: Path, entry: str, config: PolicyConfig) -> list[str]:
    if is_file(root / entry):
        names = [entry]
    else:
        names = matches(root, f"{glob.escape(entry)}/**" if is_folder(root / entry) else entry, hidden=True)
    files = [
        _inside(root, name)
        for name in names
        if is_file(root / name) and not _LITTER.search(Path(name).as_posix())
    ]
    if not files:
        raise _missing(root, config, "files", entry)
    if None in files:
        message = (
            f"`files` of policy {config.name!r} has {entry!r}, which is outside the project, so it cannot "
            "be changed in a copy. Move it inside."
        )
        raise InputError(message, slug="outside-project", file=CONFIG_NAME)
    return [file for file in files if file]


def _missing(root: Path, config: PolicyConfig, key: str, entry: str) -> InputError:
    message = (
        f"`{key}` of policy {config.name!r} has {entry!r}, which matches no file. Paths start from {root}."
    )
    return InputError(message + path_hint(root, entry), slug="missing-file", file=CONFIG_NAME)


def _inside(root: Path, path: str) -> str | None:
    """The path within the project. A link to another of its files stands for that file."""
    written = Path(os.path.normpath(root / path))
    return place_in(root, path) or (written.relative_to(root).as_posix() if root in written.parents else None)


def _programs(root: Path, run: str, known: set[str]) -> list[RuleFile]:
    try:
        words = shlex.split(run)
    except ValueError:
        return []
    found = []
    for word in words:
        name = word.split("/", 1)[-1] if word.startswith("$") else word
        is_script = name.endswith((".py", ".js", ".mjs", ".cjs", ".ts")) and not re.search(r"[\n;]", name)
        path = _inside(root, name) if is_script and is_file(root / name) else None
        if path and path not in known and "node_modules" not in path:
            known.add(path)
            # One that is too large or is no text is still run, and its exit status still shows a crash.
            with suppress(InputError):
                found.append(RuleFile(path, read_rule_file(root, path), Namer()))
    return found
