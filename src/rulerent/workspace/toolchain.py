"""A digest of the environment and the programs that a policy would use. It runs none of them."""

import os
import re
import shlex
import shutil
import stat
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from rulerent.core.digest import digest
from rulerent.workspace.files import fingerprint_file
from rulerent.workspace.outside import (
    CODE,
    code_beside,
    code_in,
    digest_files,
    editable_targets,
    entries,
    found,
    module_code,
)

_PATH = re.compile(r"""(>>?\s*["']?)?(?<![\w.~$/})*\\])((?:/[\w.@+-]+)+)""")
_QUOTED_PATH = re.compile(r"""(>>?\s*)?["']((?:/[\w.@+ -]+)+)/?["']""")
_LOG = re.compile(
    r"(?:^|[._-])(?:logs?|audit|history)(?:$|[._-])(?!.*(?:toml|ya?ml|conf|json)$)", re.IGNORECASE
)
_IMPORT = re.compile(r"\bimport\s+([\w., ]+)|\bfrom\s+(\w+)[\w.]*\s+(?=import)|\s-m\s+(\w+)")
_LOOSE = (".py", ".pth", ".egg-link")
_EVER_CHANGING = re.compile(
    r"/(?:dev|proc|sys|run|var/(?:log|run))(?:/|$)|/etc/(?:hosts|hostname|resolv\.conf)$"
)
_SHARED = re.compile(r"/[^/]+|/usr(?:/local)?/[^/]+|/(?:etc|var|private|home|Users)/[^/]+")
"""Guards name these folders to protect them, and no hook keeps its helpers there."""
_SYSTEM = ("/usr/", "/bin", "/sbin", "/System/")
_SMALL = 64 << 10


class Toolchain:
    def __init__(self, environment: Mapping[str, str], bin_folder: Path) -> None:
        self._environment, self._bin = environment, bin_folder
        self._programs, self._packages = cache(_programs), cache(_packages)

    def digest(self, commands: Sequence[str], env: Mapping[str, str], text: str) -> str:
        """`text` is all in which the policy may name a path or a package."""
        settings = {**self._environment, **env}
        folders = [one for one in settings.get("PATH", "").split(os.pathsep) if one.startswith("/")]
        named = _named(text)
        programs = [*named, *self._interpreters(text, settings.get("PATH", ""))]
        sites = sorted({site for program in programs for site in _sites(program, settings)})
        return digest(
            {name: value.replace(str(self._bin), "") for name, value in settings.items()},
            [self._programs(os.path.realpath(folder)) for folder in folders],
            [_of_path(path) for path in programs],
            [self._packages(site, _imported(commands, text)) for site in sites],
        )

    def _interpreters(self, text: str, path: str) -> list[str]:
        names = {"python3", "python", "node", *re.findall(r"\bpython[\d.]*\d", text)}
        programs = filter(None, (shutil.which(name, path=path) for name in sorted(names)))
        return [_behind(program) if Path(program).parent == self._bin else program for program in programs]


def _behind(wrapper: str) -> str:
    """The program for which a shim stood."""
    return shlex.split(Path(wrapper).read_text("utf-8").splitlines()[1])[1]


def _named(text: str) -> list[str]:
    """Absolute paths, but not those that are written to."""
    mentions = [*_PATH.findall(text), *_QUOTED_PATH.findall(text)]
    paths = {path for _, path in mentions} - {path for arrow, path in mentions if arrow}
    return sorted(path for path in paths if not _EVER_CHANGING.match(path) and not _is_log(path))


def _is_log(path: str) -> bool:
    return not path.endswith(CODE) and bool(_LOG.search(Path(path).name))


def _of_path(path: str) -> object:
    if os.path.isdir(path):  # noqa: PTH112 - Path.is_dir may raise
        return None if _SHARED.fullmatch(path) else digest_files(code_in(Path(path)))
    real = Path(os.path.realpath(path))
    return [(_of_file(path, status), digest_files(code_beside(real))) for _, _, status in found(path, "")]


def _of_file(path: str, status: os.stat_result) -> object:
    """A private file is not opened: guards name keys and passwords."""
    if status.st_size <= _SMALL and status.st_mode & stat.S_IROTH:
        return fingerprint_file(path)
    return status.st_mode, status.st_size, status.st_mtime_ns


def _programs(folder: str) -> str:
    """Those of the system have the same times on every machine of one image."""
    is_system, words = folder.startswith(_SYSTEM), []
    for entry in entries(folder):
        # Thousands of files pass here on every sweep.
        try:
            status = entry.stat()
        except OSError:
            continue
        if stat.S_ISREG(status.st_mode):
            word = (status.st_size, status.st_mtime_ns) if is_system else _of_file(entry.path, status)
            words.append(f"{entry.name} {word}")
    return digest("\0".join(words))


def _sites(program: str, settings: Mapping[str, str]) -> list[str]:
    """The folders from which a Python takes its packages."""
    if not Path(program).name.startswith("python"):
        return []
    prefixes = [Path(program).parent.parent]
    if not _is_sealed_venv(prefixes[0]):
        prefixes.append(Path(os.path.realpath(program)).parent.parent)
        prefixes += [prefixes[-1] / "local", *map(Path, filter(None, [settings.get("PYTHONUSERBASE")]))]
    return [str(site) for prefix in prefixes for site in prefix.glob("lib/python*/*-packages")]


def _is_sealed_venv(prefix: Path) -> bool:
    with suppress(OSError):
        return b"include-system-site-packages = true" not in (prefix / "pyvenv.cfg").read_bytes()
    return False


def _imported(commands: Sequence[str], text: str) -> frozenset[str]:
    lines = [*commands, *("".join(match) for match in _IMPORT.findall(text))]
    return frozenset(re.findall(r"\w+", " ".join(lines)))


def _packages(site: str, imported: frozenset[str]) -> str:
    """Names hold the versions. It looks only into loose modules and packages imported by name."""
    top = [entry for entry in entries(site) if entry.name != "__pycache__"]
    files = [one for entry in top if entry.name.endswith(_LOOSE) for one in found(entry.path, entry.name)]
    targets = editable_targets(files)
    modules = [f"{folder}/{name}" for folder in (site, *targets) for name in sorted(imported)]
    modules += [target for target in targets if Path(target).name in imported]
    code = [digest_files(one) for one in map(module_code, modules) if one]
    return digest([entry.name for entry in top], digest_files(files), code)
