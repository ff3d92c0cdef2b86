"""A digest of the environment and the programs that a policy would use. It runs none of them."""

import os
import re
import shlex
import shutil
import stat
from collections.abc import Iterable, Mapping, Sequence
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
    editable_code,
    entries,
    found,
    walk,
)

_PATH = re.compile(r"""(>>?\s*["']?)?(?<![\w.~$/})*\\])((?:/[\w.@+-]+)+)""")
_QUOTED_PATH = re.compile(r"""(>>?\s*)?["']((?:/[\w.@+ -]+)+)/?["']""")
_LOG = re.compile(
    r"(?:^|[._-])(?:logs?|audit|history)(?:$|[._-])(?!.*(?:toml|ya?ml|conf|json)$)", re.IGNORECASE
)
_PYTHON = re.compile(r"\bpython[\d.]*|\.py\b|\buvx?\b|^import ", re.MULTILINE)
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

    def digest(self, commands: Sequence[str], env: Mapping[str, str], sources: Iterable[bytes]) -> str:
        settings = {**self._environment, **env}
        text = "\n".join([*commands, *env.values(), *(one.decode(errors="replace") for one in sources)])
        folders = [one for one in settings.get("PATH", "").split(os.pathsep) if one.startswith("/")]
        named = _named(text)
        programs = [*named, *self._interpreters(text, settings.get("PATH", ""))]
        sites = sorted({site for program in programs for site in _sites(program, settings)})
        return digest(
            {name: value.replace(str(self._bin), "") for name, value in settings.items()},
            [self._programs(folder) for folder in folders],
            [_of_path(path) for path in programs],
            [self._packages(site, bool(_PYTHON.search(text))) for site in sites],
        )

    def _interpreters(self, text: str, path: str) -> list[str]:
        names = {"python3", "python", "node", *re.findall(r"\bpython[\d.]*\d", text)}
        programs = filter(None, (shutil.which(name, path=path) for name in sorted(names)))
        return [_behind(program) if Path(program).parent == self._bin else program for program in programs]


def _behind(wrapper: str) -> str:
    """The program for which a shim stood."""
    return shlex.split(Path(wrapper).read_text().splitlines()[1])[1]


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
    files = [one for entry in entries(folder) for one in found(entry.path, entry.name)]
    if folder.startswith(_SYSTEM):
        return digest([(name, status.st_size, status.st_mtime_ns) for name, _, status in files])
    return digest([(name, _of_file(path, status)) for name, path, status in files])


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


def _packages(site: str, in_depth: bool) -> str:
    """Names hold the versions. Times differ from machine to machine, so they only choose what to read."""
    top = entries(site)
    names = [entry.name for entry in top if entry.name != "__pycache__"]
    if not in_depth:
        return digest(names)
    records = [one for entry in top for one in found(f"{entry.path}/RECORD", "")]
    installed = max((status.st_ctime_ns for _, _, status in records), default=0)
    files = list(walk(site, (".py", ".pth", ".egg-link")))
    edited = [one for one in files if one[2].st_ctime_ns > installed]
    sizes = [(name, status.st_size) for name, _, status in files]
    return digest(names, sizes, digest_files(edited), digest_files(editable_code(files)))
