"""The environment of a trial: enough to find programs, and nothing of the user's own."""

import os
import shlex
import shutil
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from rulerent.disk.home import user_home
from rulerent.disk.inside import is_inside
from rulerent.workspace.process import NO_FORK, Finished, Runner
from rulerent.workspace.sandbox import Sandbox
from rulerent.workspace.sandbox_view import view_options

# Tools that keep their installs under HOME would find nothing in the scratch one.
_INSTALLS = {
    "PYENV_ROOT": ".pyenv",
    "ASDF_DATA_DIR": ".asdf",
    "MISE_DATA_DIR": ".local/share/mise",
    "VOLTA_HOME": ".volta",
    "RBENV_ROOT": ".rbenv",
    "UV_PYTHON_INSTALL_DIR": ".local/share/uv/python",
}
_PREFIXES = {"PYTHONUSERBASE": ".local"}
_CACHES = {"UV_CACHE_DIR": ".cache/uv"}
"""A tool must write there, so in a sandbox it starts an empty one in the scratch HOME."""
_WHERE_AM_I = {
    "python3": ("-c", "import sys; print(sys.executable)"),
    "python": ("-c", "import sys; print(sys.executable)"),
    "node": ("-p", "process.execPath"),
}
_USER_BASE = ("python3", "-c", "import site; print(site.getuserbase())")
_SECONDS_TO_ANSWER = 20


def sandbox_for(project: Path, bin_folder: Path, runner: Runner) -> Sandbox:
    """One that shows the programs which `base_environment` leads to."""
    programs = [*os.get_exec_path(), *(f"{prefix}/bin" for prefix in _folders(_PREFIXES).values())]
    view = view_options(project, programs, _folders(_INSTALLS).values())
    return Sandbox(runner, project, [*view, "--ro-bind", str(bin_folder), str(bin_folder)])


def base_environment(
    project: Path, bin_folder: Path, runner: Runner, sandbox: Sandbox | None
) -> dict[str, str]:
    environment = {
        "PATH": os.environ.get("PATH", os.defpath),
        "LANG": "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8",
        "USER": "user",
        "PYTHONDONTWRITEBYTECODE": "1",
        "PYTHONHASHSEED": "0",
        "NO_COLOR": "1",
        **_folders(_INSTALLS | _PREFIXES | ({} if sandbox else _CACHES)),
    }
    # A version manager's shim reads settings that a trial does not have, and can cost more than the hook.
    for name, question in _WHERE_AM_I.items():
        shim = shutil.which(name)
        if shim and Path(shim).parent.name == "shims":
            with suppress(OSError):
                _wrap(bin_folder / name, _ask([shim, *question], project, environment, runner, sandbox))
    environment["PATH"] = f"{bin_folder}{os.pathsep}{environment['PATH']}"
    # On macOS, `pip --user` installs under a folder for each version of Python.
    if not sandbox and "PYTHONUSERBASE" not in os.environ and (user_home() / "Library/Python").is_dir():
        asked = {**environment, "HOME": str(user_home()), "PYTHONUSERBASE": ""}
        with suppress(OSError):
            if base := _line_of(runner.run(_USER_BASE, b"", Path("/"), asked, _SECONDS_TO_ANSWER)):
                environment["PYTHONUSERBASE"] = base
    return environment


def _folders(usual: Mapping[str, str]) -> dict[str, str]:
    folders = {name: Path(os.environ.get(name) or user_home() / place) for name, place in usual.items()}
    return {name: str(folder) for name, folder in folders.items() if folder.is_dir()}


def _ask(
    argv: Sequence[str],
    project: Path,
    environment: Mapping[str, str],
    runner: Runner,
    sandbox: Sandbox | None,
) -> Finished:
    if sandbox is None:
        return runner.run(argv, b"", project, os.environ, _SECONDS_TO_ANSWER)
    # A project's `.python-version` or `mise.toml` can name a program of its own.
    versions = {name: value for name, value in os.environ.items() if name.endswith("_VERSION")}
    finished = sandbox.run(
        argv, b"", project, {**environment, **versions, "HOME": "/tmp"}, _SECONDS_TO_ANSWER
    )
    if finished.status == 0 or is_inside(project, Path(argv[0]).absolute().parent):
        return finished
    # The user's default version may be set in a hidden file. Away from the project, the shim is safe.
    return runner.run(argv, b"", Path("/"), {**os.environ, "PWD": "/"}, _SECONDS_TO_ANSWER)


def _line_of(answer: Finished) -> str | None:
    lines = answer.stdout.strip().splitlines()
    return lines[0] if answer.status == 0 and not answer.cut and len(lines) == 1 else None


def _wrap(wrapper: Path, answer: Finished) -> None:
    if program := _line_of(answer):
        with NO_FORK:
            wrapper.write_text(f'#!/bin/sh\nexec {shlex.quote(program)} "$@"\n', encoding="utf-8")
        wrapper.chmod(0o755)
