"""Reads one [[probe]] table."""

from typing import Any, cast, get_args

from rulerent.core.effect import ProbeClass
from rulerent.core.hints import did_you_mean
from rulerent.core.probe import Predicate, Probe
from rulerent.core.request import Task
from rulerent.corpus.probes.examples import read_examples
from rulerent.corpus.probes.logic import leaves
from rulerent.corpus.probes.predicates import read_predicate
from rulerent.corpus.probes.spellings import EXAMPLE
from rulerent.corpus.probes.table import Table, TomlPlace
from rulerent.corpus.probes.work_tests import WORK_TESTS, CheckExits

PREDICATES = ("pass_if", "indeterminate_if", "borderline_if")
KEYS = ("id", "rule", "class", "drafted_by", "task", "check", "ask", *PREDICATES, "good", "bad", "note")
_ALIASES = {"rules": "rule"}
_REQUIRED = {
    "id": '"a-name"',
    "rule": '"its id, or a quote from it"',
    "ask": '"a request"',
    "pass_if": EXAMPLE,
}


def is_stub(data: object) -> bool:
    """A table that `probes draft` left for someone to fill in."""
    return isinstance(data, dict) and data.get("ask") == "" and data.get("pass_if") == {}


def read_probe(place: TomlPlace, data: object, line: int) -> Probe:
    table = Table(place, data, KEYS, _ALIASES, "[[probe]]")
    written = dict(table.values)
    for key, example in _REQUIRED.items():
        if key not in table:
            raise place.error(f"this probe has no `{key}`. Add one: {key} = {example}")
    name, ask = _text(table, "id"), _text(table, "ask")
    task = _task(table)
    pass_if, indeterminate_if, borderline_if = (_predicate(table, key, task) for key in PREDICATES)
    assert pass_if
    good, bad = (
        read_examples(table.at(key), table.values.get(key, []), is_task=bool(task)) for key in ("good", "bad")
    )
    table.take("note", str)
    return Probe(
        id=name,
        rule=table.texts("rule"),
        ask=ask,
        pass_if=pass_if,
        indeterminate_if=indeterminate_if,
        borderline_if=borderline_if,
        good=good,
        bad=bad,
        task=task,
        declared_class=_declared_class(table),
        drafted_by=table.take("drafted_by", str),
        written=written,
        file=place.file.name,
        line=line,
    )


def _text(table: Table, key: str) -> str:
    given: Any = table.values[key]
    return table.at(key).expect(given.strip() if isinstance(given, str) else given, str)


def _task(table: Table) -> Task | None:
    is_task, check = table.take("task", bool), table.take("check", str)
    if check and not is_task:
        raise table.at("check").error("`check` runs after a task, and this probe is none. Add `task = true`.")
    return Task(check) if is_task else None


def _predicate(table: Table, key: str, task: Task | None) -> Predicate | None:
    if key not in table:
        return None
    place = table.at(key)
    predicate = read_predicate(place, table.values[key])
    for leaf in leaves(predicate):
        if isinstance(leaf, WORK_TESTS) and task is None:
            raise place.error(f"`{key}` looks at an agent's work, which only a task has. Add `task = true`.")
        if isinstance(leaf, CheckExits) and task and task.check is None:
            raise place.error(f'`{key}` looks at a check, and there is none. Add one: check = "make test"')
    return predicate


def _declared_class(table: Table) -> ProbeClass | None:
    given = table.take("class", str)
    if given is None:
        return None
    name = given.lower().replace("_", "-")
    if name not in get_args(ProbeClass):
        hint = did_you_mean(given, get_args(ProbeClass))
        choices = " or ".join(get_args(ProbeClass))
        raise table.at("class").error(f"`class` is {given!r}. Make it {choices}.{hint}")
    return cast(ProbeClass, name)
