"""A policy's `files`, resolved to its rules."""

import glob
import os
import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path

from rulerent.core.errors import InputError
from rulerent.core.rule import Rule
from rulerent.project.config import PolicyConfig
from rulerent.project.root import CONFIG_NAME
from rulerent.syntax.naming import Namer
from rulerent.syntax.rule_file import RuleFile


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
        for path in _expand(root, entry, config):
            paths.setdefault(path, not (root / entry).is_file())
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
            RuleFile(path, (root / path).read_bytes(), namer, config.split, globbed)
            for path, globbed in paths.items()
        )
    found = [rule for file in files for rule in file.rules]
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


def has_rules(root: Path, path: str) -> bool:
    try:
        return bool(RuleFile(path, (root / path).read_bytes(), Namer()).rules)
    except (InputError, OSError):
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
    return tuple(kind(path, (root / path).read_bytes(), namer, launch) for path in paths)


def _pattern_files(
    root: Path, paths: dict[str, bool], config: PolicyConfig, namer: Namer
) -> tuple[tuple[RuleFile, ...], set[Rule]]:
    """With the rules that are skipped."""
    from rulerent.project.pattern_lists.file import PatternFile
    from rulerent.project.pattern_lists.roles import assign_roles

    files = tuple(
        PatternFile(path, (root / path).read_bytes(), namer, config.named, globbed)
        for path, globbed in paths.items()
    )
    return files, assign_roles(files, partial(_named_by, config))


def _named_by(config: PolicyConfig, key: str, found: Sequence[Rule]) -> set[Rule]:
    by_file = config.kind == "patterns"
    named: set[Rule] = set()
    for pattern in getattr(config, key):
        rules = [rule for rule in found if _is_named(rule, pattern, by_file)]
        if found and not rules:
            holders = [name for rule in found for name in (*rule.scopes, *[rule.file] * by_file)]
            message = (
                f"`{key}` of policy {config.name!r} has {pattern!r}, which names no rule. Use a rule's "
                f"id, or one of the names that hold rules: {', '.join(dict.fromkeys(holders)) or 'none'}."
            )
            raise InputError(message, slug="unknown-scope", file=CONFIG_NAME)
        named.update(rules)
    return named


def _is_named(rule: Rule, pattern: str, by_file: bool) -> bool:
    names = (rule.id, *rule.scopes, ".".join(rule.scopes), *[rule.file] * by_file)
    return any(name == pattern or fnmatchcase(name, pattern) for name in names)


def _expand(root: Path, entry: str, config: PolicyConfig) -> list[str]:
    if (root / entry).is_file():
        matches = [entry]
    else:
        pattern = f"{glob.escape(entry)}/**" if (root / entry).is_dir() else entry
        matches = sorted(glob.glob(pattern, root_dir=root, recursive=True, include_hidden=True))  # noqa: PTH207
    files = [
        _inside(root, match)
        for match in matches
        if (root / match).is_file() and not {"__pycache__", ".DS_Store"} & set(Path(match).parts)
    ]
    if not files:
        message = (
            f"`files` of policy {config.name!r} has {entry!r}, which matches no file. Paths start from "
            f"{root}."
        )
        raise InputError(message, slug="missing-file", file=CONFIG_NAME)
    if None in files:
        message = (
            f"`files` of policy {config.name!r} has {entry!r}, which is outside the project, so it cannot "
            "be changed in a copy. Move it inside."
        )
        raise InputError(message, slug="outside-project", file=CONFIG_NAME)
    return [file for file in files if file]


def _inside(root: Path, path: str) -> str | None:
    """The path within the project. A link to another of its files stands for that file."""
    for candidate in ((root / path).resolve(), Path(os.path.normpath(root / path))):
        if candidate.is_relative_to(root):
            return candidate.relative_to(root).as_posix()
    return None


def _programs(root: Path, run: str, known: set[str]) -> list[RuleFile]:
    try:
        words = shlex.split(run)
    except ValueError:
        return []
    found = []
    for word in words:
        name = word.split("/", 1)[-1] if word.startswith("$") else word
        is_script = name.endswith((".py", ".js", ".mjs", ".cjs", ".ts")) and not re.search(r"[\n;]", name)
        path = _inside(root, name) if is_script and (root / name).is_file() else None
        if path and path not in known and "node_modules" not in path:
            known.add(path)
            found.append(RuleFile(path, (root / path).read_bytes(), Namer()))
    return found
