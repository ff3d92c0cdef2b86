"""The imports that can be done before a hook runs: those that it begins with, of libraries that are known.

An import that follows other code is left to the hook, since that code may change what the import finds.
"""

import ast
import sys
import warnings
from collections.abc import Iterator
from pathlib import Path

from rulerent.syntax.words import word_set

_ACT_ON_IMPORT = word_set(
    "__main__ antigravity idlelib multiprocessing readline rlcompleter this tkinter turtle"
)
_INSTALLED = word_set("bashlex dotenv pydantic regex requests toml tomli typing_extensions yaml")
"""Any other package may read the project's files as it is imported, and so would miss each variant."""
_KNOWN = (sys.stdlib_module_names - _ACT_ON_IMPORT) | _INSTALLED


def leading_imports(script: Path) -> list[str]:
    """As statements, in the script's order. They go on into the first module of its own that it imports."""
    return list(_leading(script, script.parent, set()))


def _leading(file: Path, folder: Path, entered: set[Path]) -> Iterator[str]:
    for statement in _statements(file) if file not in entered else ():
        if _is_inert(statement):
            continue
        imports = _imports(statement)
        for name, text in imports:
            path = folder.joinpath(*name.split("."))
            top = folder / name.partition(".")[0]
            if top.is_dir() or top.with_suffix(".py").exists():
                own = [top / "__init__.py", top.with_suffix(".py"), path.with_suffix(".py")]
                yield from _leading(
                    next((one for one in own if one.is_file()), file), folder, {*entered, file}
                )
                return
            if top.name not in _KNOWN:
                return
            yield text
        if not imports:
            return


def _statements(file: Path) -> list[ast.stmt]:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(file.read_bytes()).body
    except (OSError, SyntaxError, ValueError, RecursionError):
        return []


def _is_inert(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)


def _imports(statement: ast.stmt) -> list[tuple[str, str]]:
    """Each module's name, with a statement that imports it. Empty for a statement that may do more."""
    if isinstance(statement, ast.Import):
        return [(one.name, f"import {one.name}") for one in statement.names]
    if isinstance(statement, ast.ImportFrom) and statement.module and not statement.level:
        return [(statement.module, ast.unparse(statement))]
    if isinstance(statement, ast.Try) and not statement.orelse and not statement.finalbody:
        parts = [_imports(one) for one in statement.body]
        if all(parts):
            return [one for part in parts for one in part]
        # The imports that come first are done in any case. A name that is no library ends the list there.
        return [*parts[0], ("-", "")]
    return []
