"""Which rules of a list are exceptions, and which are no part of it. Only the config says so."""

from collections.abc import Callable, Sequence
from pathlib import PurePath

from rulerent.core.errors import InputError
from rulerent.core.rule import Direction, Rule
from rulerent.project.pattern_lists.file import PatternFile
from rulerent.syntax.words import name_direction

Named = Callable[[str, Sequence[Rule]], set[Rule]]
"""The rules that a key of the config names."""


def assign_roles(files: Sequence[PatternFile], named_by: Named) -> set[Rule]:
    """Gives each rule its direction. Returns those that are skipped."""
    exceptions = named_by("allow", [rule for file in files for rule in file.rules])
    for file in files:
        file.direct(exceptions)
    skipped = named_by("skip", [rule for file in files for rule in file.rules])
    for file in files:
        applied = [rule for rule in file.rules if rule not in skipped]
        _require_patterns(file, applied)
        file.warnings += _seeming_exceptions(file, applied)
    return skipped


def _require_patterns(file: PatternFile, rules: Sequence[Rule]) -> None:
    for rule in rules:
        if why := file.entries[rule].unknown:
            message = (
                f"the pattern of {rule.id} is unknown, since {why}. Rewrite it, name it in `skip`, or run "
                'the program that reads it with kind = "command".'
            )
            raise InputError(message, slug="unknown-pattern", file=file.path, line=rule.line)


def _seeming_exceptions(file: PatternFile, rules: Sequence[Rule]) -> list[str]:
    firsts = {rule.scopes: rule for rule in reversed(rules) if rule.direction is Direction.FLAG}
    lines = {
        name: rule.line
        for rule in firsts.values()
        for name in (PurePath(file.path).name, *rule.scopes)
        if name_direction(name) is Direction.ALLOW
    }
    return [
        f"{file.path}:{line}: the patterns of `{name}` flag, like any others. If they are exceptions, name "
        "them in `allow`; if they are not to be applied, in `skip`."
        for name, line in lines.items()
    ]
