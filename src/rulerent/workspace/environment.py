"""The environment of a trial: enough to find programs, and nothing of the user's own."""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

# Tools that keep their installs under HOME would find nothing in the scratch one.
_TOOL_HOMES = {
    "PYENV_ROOT": ".pyenv",
    "PYTHONUSERBASE": ".local",
    "ASDF_DATA_DIR": ".asdf",
    "MISE_DATA_DIR": ".local/share/mise",
    "VOLTA_HOME": ".volta",
    "RBENV_ROOT": ".rbenv",
    "UV_CACHE_DIR": ".cache/uv",
    "UV_PYTHON_INSTALL_DIR": ".local/share/uv/python",
}
_WHERE_AM_I = {
    "python3": ("-c", "import sys; print(sys.executable)"),
    "python": ("-c", "import sys; print(sys.executable)"),
    "node": ("-p", "process.execPath"),
}


def base_environment(project: Path, bin_folder: Path) -> dict[str, str]:
    path = os.environ.get("PATH", os.defpath)
    _bypass_shims(project, bin_folder)
    environment = {
        "PATH": f"{bin_folder}{os.pathsep}{path}",
        "LANG": "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8",
        "USER": "user",
        "PYTHONDONTWRITEBYTECODE": "1",
        "PYTHONHASHSEED": "0",
        "NO_COLOR": "1",
    }
    for name, usual in _TOOL_HOMES.items():
        folder = Path(os.environ.get(name) or Path.home() / usual)
        if folder.is_dir():
            environment[name] = str(folder)
    return environment


def _bypass_shims(project: Path, bin_folder: Path) -> None:
    """A version manager's shim reads settings that a trial does not have, and can cost more than the hook."""
    bin_folder.mkdir()
    for name, question in _WHERE_AM_I.items():
        shim = shutil.which(name)
        if shim is None or Path(shim).parent.name != "shims":
            continue
        try:
            answer = subprocess.run(
                [shim, *question],
                cwd=project,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                timeout=20,
                check=True,
            )
        except (OSError, subprocess.SubprocessError):
            continue
        wrapper = bin_folder / name
        wrapper.write_text(f'#!/bin/sh\nexec {shlex.quote(answer.stdout.strip())} "$@"\n')
        wrapper.chmod(0o755)
