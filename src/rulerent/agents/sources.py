"""The files of a project that a hook script draws on, found by reading it."""

import ast
import re
import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path

from rulerent.agents.command_line import CODE_SUFFIXES
from rulerent.core.limits import RULE_FILE_SIZE
from rulerent.disk.inside import place_in
from rulerent.disk.reading import is_file, read_bytes

_DATA_SUFFIXES = (".json", ".yaml", ".yml", ".toml", ".txt", ".conf", ".list", ".lst", ".patterns", ".regex")
_SUFFIX = "|".join(map(re.escape, (*CODE_SUFFIXES, *_DATA_SUFFIXES)))
_FILE_NAME = re.compile(rf"(?<![\w./*@-])[\w./*@-]+(?:{_SUFFIX})(?![\w.])")
_SOURCED = re.compile(
    r"(?:^|[;&|]|\bthen)\s*(?:source|\.)\s++[^;&|]*?(?<![\w./-])([\w./-]++)[\"']?\s*+(?:$|[;&|]|\d?>)"
)
_JS_IMPORT = re.compile(r"""(?:\bfrom|\bimport|\brequire)\s*\(?\s*["'](\.\.?/[^"'\0]+)["']""")
_JOINS = re.compile(r"(?:join|joinpath|resolve|Path)\(")
_NO_PATH = re.compile(r""":-|\$\w+|(?<![=-])>+\s*\S+|get(?:env)?\(["']\w+["'],?""")
"""Variables, and the targets of redirections."""

# A guard also names the files that it protects. Those hold no rules, and may hold secrets, so a name
# counts only on a line that builds a path, opens a file or sets a variable, and compares nothing.
_LOADS = re.compile(
    r"(?:open|read\w*|load\w*|path|join|resolve|with_name|url)\(|\s/\s[\"']|[\w})\"]/\S*\$|\$\S*/|\)\"?/"
    r"|(?:^|[;&|(])\s*(?:cat|jq|yq|source|bash|sh|node|python[\d.]*|exec|\.)\s|\s-[a-z]*f\s|<\s*[\w\"./]"
    r"|^\s*(?:\w+\s+)*\w+(?:\s*:\s*\w+)?\s*=\s*[\"']?[\w./-]+[\"']?;?\s*$|\.get\(|getenv\(|:-|__dirname",
    re.I,
)
_DOES_NOT_LOAD = re.compile(
    r"[=!]=|=~|\[ (?>.*? = ).* \]|ends_?with\(|includes\("
    r"|^\s*(?:echo|printf|print|console)\b(?!.*\|)|(?:write|append)File|write_text|[\"'][wa]b?[\"']\s*[,)]",
    re.I,
)
_INCLUDES = re.compile(r"^\W*(?:includes?|extends|imports?)\b")
_NOT_RULES = re.compile(
    r"(?:^|/)(?:node_modules|\.git|\.venv|venv|\.?logs?|\.?cache|\.?state)/"
    r"|(?:^|/)(?:package(?:-lock)?|tsconfig|composer|settings(?:\.local)?|hooks|plugin|\.mcp)\.json$"
    r"|(?:^|/)(?:(?:pyproject|Cargo|rulerent)\.toml|requirements[\w-]*\.txt|(?:docker-compose|pnpm-lock)\.ya?ml)$"
)


def sources(root: Path, start: Iterable[str]) -> dict[str, str]:
    """`start` and all that it sources, imports or loads by name, each with its text less comments."""
    root = root.resolve()
    found: dict[str, str] = {}
    waiting = list(start)
    while waiting:
        name = waiting.pop(0)
        if name in found:
            continue
        path = root / name
        text = _read(path)
        module = _parse_python(text) if path.suffix in (".py", "") else None
        found[name] = code = _without_comments(text, module)
        used = [*_python_imports(module, path, root), *_js_imports(code, path), *_named(code, path, root)]
        local = (place_in(root, each) for each in used)
        waiting += [each for each in local if each and not _NOT_RULES.search(each)]
    return found


def _read(path: Path) -> str:
    try:
        return read_bytes(path, RULE_FILE_SIZE).decode("utf-8-sig", "replace").replace("\r\n", "\n")
    except OSError:
        return ""


def _parse_python(text: str) -> ast.Module | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def _without_comments(text: str, module: ast.Module | None) -> str:
    lines = text.split("\n")
    for node in ast.walk(module) if module else ():
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            for number in range(node.lineno - 1, node.end_lineno or 0):
                lines[number] = ""
    comment = r"""^\s*(?:#|//|/\*\*?\s|\*\s+\w).*|\s(?:#|//)\s[^"']*$"""
    return "\n".join(re.sub(comment, "", line) for line in lines)


def _python_imports(module: ast.Module | None, path: Path, root: Path) -> Iterator[Path]:
    for node in ast.walk(module) if module else ():
        # `lib` and the folders above are where a script usually points sys.path.
        folders = [*_upwards(path, root), path.parent / "lib", path.parent.parent / "lib"]
        if isinstance(node, ast.Import):
            names = [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            names = [node.module or "", *(f"{node.module or ''}.{alias.name}" for alias in node.names)]
            folders = list(path.parents[node.level - 1 : node.level]) if node.level else folders
        else:
            continue
        for stem in filter(None, (name.strip(".").replace(".", "/") for name in names)):
            yield from _first(at / file for at in folders for file in (f"{stem}.py", f"{stem}/__init__.py"))


def _js_imports(code: str, path: Path) -> Iterator[Path]:
    for name in _JS_IMPORT.findall(code):
        stem = name.removesuffix(".js")
        endings = (".js", ".ts", ".mjs", ".cjs", ".json", "/index.js", "/index.ts")
        yield from _first(path.parent / file for file in (name, *(stem + ending for ending in endings)))


def _named(code: str, path: Path, root: Path) -> Iterator[Path]:
    for line in code.split("\n"):
        if path.suffix in _DATA_SUFFIXES:
            names = _FILE_NAME.findall(line) if _INCLUDES.search(line) else []
        else:
            names = _loaded_by(line)
        for name in names:
            yield from _locate(name, path, root, from_root="CLAUDE_PROJECT_DIR" in line)


def _loaded_by(line: str) -> list[str]:
    literal = _NO_PATH.sub(" ", line)
    names = _SOURCED.findall(literal)
    if _LOADS.search(line) and not _DOES_NOT_LOAD.search(line):
        separator = "[,/]" if _JOINS.search(line) else "/"
        names += _FILE_NAME.findall(re.sub(rf"""["']\)?\s*{separator}\s*["']""", "/", literal))
    return names


def _locate(name: str, path: Path, root: Path, *, from_root: bool) -> list[Path]:
    """What stands before `name` is an expression, so the likely folders are tried in turn."""
    name = name.removeprefix(f"{root}/").lstrip("/")
    folders = [root, *_upwards(path, root)] if from_root else _upwards(path, root)
    if "*" in name:
        is_narrow = "/" in name and "*" not in name.rpartition("/")[0] and "**" not in name
        matches = (sorted(filter(is_file, folder.glob(name))) for folder in folders if is_narrow)
        return next(filter(None, matches), [])
    below = sorted(path.parent.iterdir()) if path.parent != root else []
    return _first(folder / name for folder in (*folders, *below))


def _upwards(path: Path, root: Path) -> list[Path]:
    return [folder for folder in path.parents if folder.is_relative_to(root)]


def _first(paths: Iterable[Path]) -> list[Path]:
    return next(([path] for path in paths if is_file(path)), [])
