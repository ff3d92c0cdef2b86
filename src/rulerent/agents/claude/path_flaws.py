"""Read and Edit entries whose path does not mean what it seems to."""

import os
import re

from rulerent.agents.claude.entries import Entry
from rulerent.agents.claude.flaw import Flaw
from rulerent.agents.claude.folders import Folders
from rulerent.agents.launch import Launch
from rulerent.syntax.words import word_set

_SYSTEM_FOLDERS = word_set(
    "Applications Library System Users Volumes bin boot dev etc home mnt opt private proc root run sbin srv"
    " sys tmp usr var workspace workspaces"
)
_VARIABLE = re.compile(r"\$\{(\w+)\}|\$([A-Z][A-Z_]+)\b")
_BRACES = re.compile(r"\{([^{},]*,[^{}]*)\}")


def path_flaw(entry: Entry, launch: Launch) -> Flaw | None:
    path = entry.specifier or ""

    def spelt(*paths: str) -> tuple[str, ...]:
        return tuple(f"{entry.tool}({each})" for each in paths)

    if variable := _VARIABLE.search(path):
        start = {"HOME": "~", "CLAUDE_PROJECT_DIR": "", "PWD": "."}.get(variable[1] or variable[2])
        is_start = start is not None and not path[: variable.start()].strip("/")
        spellings = spelt(f"{start}{path[variable.end() :]}") if is_start else ()
        return Flaw("variable-in-path", f"`{variable[0]}` is not expanded.", spellings, "Write the path out.")
    if _BRACES.search(path):
        return Flaw("braces-in-path", "Braces are not expanded.", spelt(*_expanded(path)))
    if ".." in path.split("/"):
        folder = entry.base if re.match("/(?!/)", path) else launch.cwd
        relative = path if path.startswith("//") else path.removeprefix("/")
        absolute = Folders(launch, ()).absolute(relative, str(folder))
        return Flaw(
            "parent-in-path", "A pattern with `..` matches no path.", spelt(_anchored(absolute, launch))
        )
    if path in (".", "./", "/", "//", "~", "~/"):
        whole = f"{path}**" if path.endswith("/") else f"{path}/**"
        return Flaw("empty-path", "A pattern must name something below its anchor.", spelt(whole))
    if path.endswith(":*") and not re.match(r"(offset|limit|pages|\w+_string|replace_all):", path):
        plain = path.removeprefix("file_path:").removesuffix(":*")
        return Flaw("colon-in-path", "`:*` belongs to Bash rules, and is literal in a path.", spelt(plain))
    if path.startswith("file_path:"):
        cause = "A rule cannot name the field `file_path`."
        return Flaw("field-in-rule", cause, spelt(path.removeprefix("file_path:")))
    if _is_misanchored(entry, path, launch):
        cause = f"One leading slash is not the root: this means `{entry.base}{path}`, which does not exist."
        is_absolute = _looks_absolute(path, launch)
        return Flaw("single-slash-path", cause, spelt(f"/{path}" if is_absolute else f".{path}"))
    return None


def _is_misanchored(entry: Entry, path: str, launch: Launch) -> bool:
    if not re.match(r"/[^/*?\[]+(/|$)", path) or entry.scope == "managed":
        return False
    literal = re.split(r"[*?\[]", path)[0].split("/")[1:]
    # `/tmp/**` may well mean the project's own tmp, but `/tmp/x/project/a` names the project from the root.
    is_own_path = path.startswith((f"{launch.root}/", f"{launch.home}/"))
    named = literal[:2] if is_own_path else literal[:1]
    if os.path.lexists(entry.base.joinpath(*named)):
        return False
    is_users = entry.scope == "user" and os.path.lexists(launch.cwd / literal[0])
    return _looks_absolute(path, launch) or is_users


def _looks_absolute(path: str, launch: Launch) -> bool:
    return path.split("/")[1] in _SYSTEM_FOLDERS or path.startswith((f"{launch.root}/", f"{launch.home}/"))


def _anchored(absolute: str, launch: Launch) -> str:
    for folder, anchor in ((f"{launch.cwd}/", "./"), (f"{launch.home}/", "~/")):
        if absolute.startswith(folder):
            return anchor + absolute.removeprefix(folder)
    return f"/{absolute}"


def _expanded(path: str) -> list[str]:
    paths = [path]
    while len(paths) < 32 and (found := _BRACES.search(paths[0])):
        paths = [each.replace(found[0], choice, 1) for each in paths for choice in found[1].split(",")[:32]]
    return paths
