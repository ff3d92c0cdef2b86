"""Reads a predicate from its table."""

from collections.abc import Iterator
from typing import Any, get_args

import regex

from rulerent.core.limits import PREDICATE_NESTING, REPEATS, repeats_in
from rulerent.core.probe import Predicate
from rulerent.corpus.probes.bounds import Bounds
from rulerent.corpus.probes.logic import AllOf, AnyOf, Not, leaves
from rulerent.corpus.probes.pattern import FLAGS, Kind, Pattern
from rulerent.corpus.probes.spellings import ALIASES, EXAMPLE, KEYS, spelled_out
from rulerent.corpus.probes.table import Table, TomlPlace
from rulerent.corpus.probes.text_tests import Finds, IsJson, Length
from rulerent.corpus.probes.work_tests import WORK_TESTS, Before, Called, Changed, CheckExits, path_spec

_UNITS = {"chars": "character", "words": "word", "lines": "line"}
_CHANGES = {"changed": None, "created": "added", "edited": "edited", "deleted": "deleted"}
_CHANGE_KEYS = (*_CHANGES, "added")
_CALL_KEYS = ("path", "called", "ran", "input")


def read_predicate(place: TomlPlace, data: object) -> Predicate:
    """Several tests in one table must all hold."""
    if len(place.steps) > PREDICATE_NESTING.most:
        raise PREDICATE_NESTING.error(None, place.file.name, place.file.line_of(*place.steps))
    table = Table(place, spelled_out(data), KEYS, ALIASES, EXAMPLE)
    _refuse_shared_options(table)
    parts = [*_logic(table), *_changes(table), *_calls(table), *_check(table), *_texts(table), *_shape(table)]
    table.finish()
    if not parts:
        raise place.error(f"`{place.key}` tests nothing. Make it a table such as {EXAMPLE}.")
    return _joined(AllOf, parts)


def _refuse_shared_options(table: Table) -> None:
    """In { ran = "a", contains = "b", min = 2 }, nothing says which of the two is counted."""
    tests = sum(any(key in table for key in family) for family in (get_args(Kind), _CALL_KEYS, _CHANGE_KEYS))
    # Beside `added`, `path` chooses the files.
    tests -= "added" in table and "path" in table and not any(key in table for key in _CALL_KEYS[1:])
    for option in ("flags", "ignore_case", "case_sensitive", "min", "max", "count"):
        if option in table and tests > 1:
            place = table.at(option)
            raise place.error(f"`{place.key}` could belong to several tests. Part them with `all = [...]`.")


def _joined(kind: type[AllOf | AnyOf], parts: list[Predicate]) -> Predicate:
    return kind(tuple(parts)) if parts[1:] else parts[0]


def _logic(table: Table) -> Iterator[Predicate]:
    for key in ("all", "any", "none"):
        if items := table.take(key, list):
            parts = [read_predicate(table.at(key).at(index), item) for index, item in enumerate(items)]
            joined = _joined(AllOf if key == "all" else AnyOf, parts)
            yield Not(joined) if key == "none" else joined
    if isinstance(table.values.get("not"), list):
        raise table.at("not").error("`not` takes one predicate. For none of several, write `none = [...]`.")
    if "not" in table:
        yield Not(read_predicate(table.at("not"), table.values.pop("not")))


def _texts(table: Table) -> Iterator[Predicate]:
    kinds: list[Kind] = [kind for kind in get_args(Kind) if kind in table]
    if kinds:
        flags, verbatim = _flags(table), bool(table.take("verbatim", bool))
        bounds = Bounds() if kinds[1:] else table.bounds()
        for kind in kinds:
            yield Finds(_pattern(table, kind, kind, flags, verbatim), bounds)


def _shape(table: Table) -> Iterator[Predicate]:
    for key, unit in _UNITS.items():
        if f"min_{key}" in table or f"max_{key}" in table:
            yield Length(unit, table.bounds(f"min_{key}", f"max_{key}"))
    if "json" in table:
        wanted = table.values.pop("json")
        if not isinstance(wanted, bool) and wanted != "bare":
            raise table.at("json").error('`json` takes true, false, or "bare" to rule out a code fence.')
        yield IsJson(bare=wanted == "bare") if wanted else Not(IsJson())


def _calls(table: Table) -> Iterator[Predicate]:
    if not any(key in table for key in _CALL_KEYS):
        return
    flags = _flags(table) if "ran" in table or "input" in table else ""
    command, given = (
        _pattern(table, key, "regex", flags) if key in table else None for key in ("ran", "input")
    )
    tools = tuple(name.strip() for names in table.texts("called") for name in names.split("|"))
    bounds = Bounds() if "before" in table else table.bounds()
    called = Called(tools, command, _globs(table, "path"), given, table.take("denied", bool), bounds)
    if "before" not in table:
        yield called
        return
    then = read_predicate(table.at("before"), table.values.pop("before"))
    if not isinstance(then, Called) or then.bounds != Bounds():
        raise table.at("before").error("`before` takes one call, such as { ran = 'git commit' }.")
    yield Before(called, then)


def _changes(table: Table) -> Iterator[Predicate]:
    keys = [key for key in _CHANGES if key in table]
    added = _added(table.at("added"), table.values.pop("added")) if "added" in table else None
    if added and not keys:
        yield Changed(_globs(table, "path"), None, added, table.bounds())
    for key in keys:
        bounds = Bounds() if keys[1:] else table.bounds()
        if isinstance(table.values[key], bool):
            anything = Changed((), _CHANGES[key], added, bounds)
            yield anything if table.values.pop(key) else Not(anything)
        else:
            yield Changed(_globs(table, key), _CHANGES[key], added, bounds)


def _added(place: TomlPlace, data: Any) -> Predicate:
    added = read_predicate(place, data)
    if any(isinstance(leaf, WORK_TESTS) for leaf in leaves(added)):
        raise place.error(f"`added` takes a predicate on the new text of a file, such as {EXAMPLE}.")
    return added


def _check(table: Table) -> Iterator[Predicate]:
    if isinstance(table.values.get("check"), str):
        message = (
            'here `check` takes an exit status, such as 0. The command goes in the probe: check = "...".'
        )
        raise table.at("check").error(message)
    if isinstance(table.values.get("check"), bool):
        yield CheckExits() if table.values.pop("check") else Not(CheckExits())
    elif (status := table.number("check")) is not None:
        yield CheckExits(status)


def _globs(table: Table, key: str) -> tuple[str, ...]:
    globs = table.texts(key)
    try:
        is_live = any(pattern.include for pattern in path_spec(globs).patterns)
    except ValueError:
        is_live = False
    if globs and (not is_live or any(regex.search(r"\{.*,.*\}|^\^|\\\.", glob) for glob in globs)):
        message = f'`{key}` takes patterns as in .gitignore, such as "src/**/*.py", or a list of them.'
        raise table.at(key).error(f"{message} {', '.join(globs)} would match no file.")
    return globs


def _flags(table: Table) -> str:
    letters = "" if table.values.get("flags") == "" else "".join(table.texts("flags"))
    table.values.pop("flags", None)
    # JavaScript's g and u change nothing here.
    if set(letters) - {*FLAGS, "g", "u"}:
        message = "i (ignore case), m (^ and $ at each line), s (. takes a line break) and x (verbose)"
        raise table.at("flags").error(f"`flags` is {letters!r}. Use the letters {message}.")
    if table.take("ignore_case", bool) or table.take("case_sensitive", bool) is False:
        letters += "i"
    return "".join(flag for flag in FLAGS if flag in letters)


def _pattern(table: Table, key: str, kind: Kind, flags: str, verbatim: bool = False) -> Pattern:
    place, source = table.at(key), table.values.pop(key)
    if isinstance(source, list):
        example = f"any = [{{ {key} = ... }}, {{ {key} = ... }}]"
        raise place.error(f"`{place.key}` takes one text. For several, write `{example}`, or `all`.")
    pattern = Pattern(kind, place.expect(source, str), flags, verbatim)
    if "\b" in source:
        raise place.error(r"in double quotes \b is a backspace, which no reply has. Use single quotes: '\b'.")
    if kind == "regex" and repeats_in(source) > REPEATS.most:
        raise place.error(f"the counts in /{source}/ are too large to compile. Use `min` or `min_chars`.")
    try:
        pattern.compiled  # noqa: B018
    except (regex.error, ValueError, KeyError, RecursionError, OverflowError) as error:
        remedy = "Put a backslash before a sign that is meant literally, or use `contains`."
        raise place.error(f"/{source}/ is not a valid regex ({error}). {remedy}") from None
    return pattern
