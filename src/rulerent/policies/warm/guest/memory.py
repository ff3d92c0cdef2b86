"""Work that depends on a text alone, so that one fork can spare it the next: code, YAML and regexes.

Whatever gives a warning or an error is not remembered, so that each fork gives it again.
"""

from __future__ import annotations

import _imp
import _warnings
import io
import marshal
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import CodeType
    from typing import Any

    Key = tuple[str, str | bytes]
    Lesson = tuple[Key, bytes]
    Pattern = tuple[str | bytes, int]

_MOST_PATTERNS = 5000
_AS_ERROR = ("error", None, Warning, None, 0)

known: dict[Key, bytes] = {}
"""Each result, marshalled, so that a hook gets a copy of its own. Empty where it is not to be remembered."""
lessons: list[Lesson] = []
"""What this fork added."""
_seen_once: set[Pattern] = set()
_re: Any = None
_usual_patterns: set[Any] = set()


def install() -> None:
    global _re
    _remember_modules(sys.modules["_frozen_importlib_external"].SourceFileLoader)
    if "yaml" in sys.modules:
        _remember_yaml(sys.modules["yaml"])
    if hasattr(sys.modules.get("re"), "_cache"):
        _re = sys.modules["re"]
        _re._MAXCACHE = 2 * _MOST_PATTERNS


def compiled(source: bytes, path: str) -> CodeType:
    return compile(source, path, "exec", dont_inherit=True)


def placed(code: CodeType, path: str) -> CodeType:
    """It may have been compiled in another copy of the project."""
    _imp._fix_co_filename(code, path)  # type: ignore[attr-defined]
    return code


def new_patterns() -> list[Pattern]:
    if not _re or len(_re._cache) == len(_usual_patterns):
        return []
    return [(key[1], int(key[2])) for key in list(_re._cache) if key not in _usual_patterns]


def learn_patterns(patterns: list[Pattern]) -> None:
    """Compiles them in the server. One that is built from a trial's input or variant seldom comes twice."""
    for pattern in patterns:
        if pattern in _seen_once and len(_re._cache) < _MOST_PATTERNS:
            try:
                _strictly(_re.compile, *pattern)
            except Exception:
                continue
        elif len(_seen_once) < 4 * _MOST_PATTERNS:
            _seen_once.add(pattern)
    if patterns:
        _usual_patterns.update(_re._cache)


def _recalled(key: Key, work: Callable[[], Any]) -> Any:
    if key not in known:
        known[key] = to_remember(work)
        lessons.append((key, known[key]))
    return marshal.loads(known[key]) if known[key] else work()


def to_remember(work: Callable[[], Any]) -> bytes:
    try:
        return _marshalled(_strictly(work))
    except Exception:
        return b""


def _marshalled(result: Any) -> bytes:
    """A set can come back in another order, and a hook may take the first of its members that matches."""
    data = marshal.dumps(result)
    return data if _order(marshal.loads(data)) == _order(result) else b""


def _order(result: Any) -> Any:
    return list(map(_order, result.co_consts)) if hasattr(result, "co_consts") else repr(result)


def _strictly(work: Callable[..., Any], *arguments: Any) -> Any:
    """With warnings as errors. Importing `warnings` for this would show in `sys.modules`."""
    filters: Any = sys.modules.get("warnings", _warnings).filters
    filters.insert(0, _AS_ERROR)
    try:
        return work(*arguments)
    finally:
        filters.remove(_AS_ERROR)


def _remember_modules(loader: Any) -> None:
    """The hook's own modules have no bytecode in a copy."""
    usual = loader.source_to_code

    def source_to_code(self: Any, data: Any, path: Any, *more: Any, **named: Any) -> Any:
        if more or named or type(data) is not bytes or type(path) is not str:
            return usual(self, data, path, *more, **named)
        return placed(_recalled(("code", data), lambda: compiled(data, path)), path)

    loader.source_to_code = source_to_code


def _remember_yaml(yaml: Any) -> None:
    usual, loader = yaml.safe_load, yaml.SafeLoader

    def setup() -> list[Any]:
        """What a hook changes to give a tag a meaning of its own."""
        tables = (loader.yaml_constructors, loader.yaml_multi_constructors, loader.yaml_path_resolvers)
        resolvers = {first: list(tags) for first, tags in loader.yaml_implicit_resolvers.items()}
        members = [dict(vars(kind)) for kind in loader.__mro__[:-1]]
        return [yaml.load, yaml.SafeLoader, resolvers, members, *map(dict, tables)]

    untouched = setup()

    def safe_load(stream: Any) -> Any:
        text = _whole_text(stream) if setup() == untouched else None
        if text is None:
            return usual(stream)
        try:
            return _recalled(("yaml", text), lambda: usual(text))
        except Exception:
            if text is not stream:
                stream.seek(0)
        # An error names the file, if that is what was given.
        return usual(stream)

    yaml.safe_load = safe_load


def _whole_text(stream: Any) -> str | bytes | None:
    """None, and nothing is read, unless it is a text or an ordinary file at its start."""
    if type(stream) in (str, bytes):
        given: str | bytes = stream
        return given
    if type(stream) not in (io.TextIOWrapper, io.BufferedReader):
        return None
    try:
        if not stream.seekable() or stream.tell():
            return None
        text: str | bytes = stream.read()
    except UnicodeError:
        stream.seek(0)
        return None
    except (OSError, ValueError):
        return None
    return text
