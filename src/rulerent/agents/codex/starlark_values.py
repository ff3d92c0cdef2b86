"""The operations on values in which Starlark and Python agree. Anything else raises TypeError."""

import ast
import re
from collections.abc import Callable, Collection, Mapping
from typing import Any

from rulerent.syntax.words import word_set

LARGEST = 100_000
_METHODS: Mapping[type, Collection[str]] = {
    str: word_set(
        "endswith join lower lstrip removeprefix removesuffix replace rstrip split startswith strip upper"
    ),
    list: word_set("append extend"),
    dict: word_set("get items keys values"),
}


def items(value: object) -> list[Any]:
    """A string is not iterable in Starlark."""
    if not isinstance(value, list | tuple | dict | range) or len(value) > LARGEST:
        raise TypeError
    return list(value)


def text(value: object) -> str:
    """Lists and the like are printed differently."""
    if type(value) not in (str, int):
        raise TypeError
    return str(value)


FUNCTIONS: Mapping[str, Callable[..., Any]] = {
    "len": len,
    "range": range,
    "str": text,
    "list": lambda value, /: items(value),
    "sorted": lambda value, /: sorted(items(value), key=str.__str__),
    "reversed": lambda value, /: items(value)[::-1],
    "enumerate": lambda value, /: list(enumerate(items(value))),
    "zip": lambda *values: list(zip(*map(items, values), strict=False)),
}


def call_method(owner: Any, name: str, arguments: list[Any]) -> Any:
    if name == "format" and isinstance(owner, str) and not re.search("[{}]", owner.replace("{}", "")):
        return _filled(owner, "{}", arguments)
    if name not in _METHODS.get(type(owner), ()):
        raise TypeError
    if name in ("join", "extend"):
        arguments = [items(argument) for argument in arguments]
    if name in ("join", "replace") and len(owner) * len(arguments[-1]) > LARGEST:
        raise TypeError
    result = getattr(owner, name)(*arguments)
    bounded(owner)
    return list(result) if name in ("items", "keys", "values") else result


def combine(operator: ast.operator, left: Any, right: Any) -> Any:
    if isinstance(operator, ast.Add) and type(left) is type(right) in (str, list, tuple, int):
        return left + right
    if isinstance(operator, ast.Sub) and type(left) is type(right) is int:
        return left - right
    if isinstance(operator, ast.Mod) and isinstance(left, str) and "%" not in left.replace("%s", ""):
        return _filled(left, "%s", list(right) if isinstance(right, tuple) else [right])
    raise TypeError


def compare(operator: ast.cmpop, left: Any, right: Any) -> bool:
    # Flat values only: True equals 1 in Python alone, and nested lists can take for ever to compare.
    if type(left) not in (str, int, type(None)) or isinstance(right, bool | range):
        raise TypeError
    match operator:
        case ast.Eq() | ast.NotEq():
            return bool(left == right) is isinstance(operator, ast.Eq)
        case ast.In() | ast.NotIn():
            return (left in right) is isinstance(operator, ast.In)
        case ast.Lt() | ast.GtE():
            return bool(left < right) is isinstance(operator, ast.Lt)
    return bool(left > right) is isinstance(operator, ast.Gt)


def bounded(value: Any) -> Any:
    if isinstance(value, str | list | tuple | dict) and len(value) > LARGEST:
        raise TypeError
    return value


def _filled(template: str, mark: str, values: list[Any]) -> str:
    first, *rest = template.split(mark)
    return first + "".join(text(value) + part for value, part in zip(values, rest, strict=True))
