"""The optional packages, and the command that adds them to the environment that rulerent runs in."""

import shlex
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

from rulerent.core.errors import InputError

EXTRAS = {
    "cluster": ("distributed>=2024.1",),
    "fast": ("google-re2>=1.1", "hyperscan>=0.7"),
    "local": ("tokenizers>=0.20,<1", "torch>=2.6", "transformers>=5"),
    "tokenizer": ("tokenizers>=0.20,<1",),
}
"""As in pyproject.toml. `rulerent[EXTRA]` would ask an index for a name that is not ours."""


def missing_extra(extra: str, needed_by: str, cause: ImportError | None = None) -> InputError:
    why = f" ({cause})" if cause else ""
    return InputError(
        f"{needed_by} needs the `{extra}` extra{why}. Install it with `{install_command(extra)}`.",
        slug="missing-extra",
    )


def install_command(extra: str) -> str:
    """A bare `pip` belongs to another environment if rulerent came from pipx or uv."""
    prefix = Path(sys.prefix)
    if (prefix / "pipx_metadata.json").is_file():
        installer = ["pipx", "inject", prefix.name]
    elif find_spec("pip"):
        installer = [sys.executable, "-m", "pip", "install"]
    else:
        installer = ["uv", "pip", "install", "--python", sys.executable]
    if sys.platform == "win32":
        # Unquoted, the `>` of a version would redirect.
        return " ".join([subprocess.list2cmdline(installer), *(f'"{name}"' for name in EXTRAS[extra])])
    return shlex.join([*installer, *EXTRAS[extra]])
