"""The engines that rulerent knows how to start, with their network features off."""

import hashlib
import re
import tomllib
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from rulerent.disk.inside import is_inside

_DEEPEST_EXTENSION = 3
_START = re.compile(r"(?<![\[\\])(?<!/\|)\^(?!\|/)|\\A")
"""The start of the path, but not in `(^|/)`, which holds in any folder."""


@dataclass(frozen=True)
class Preset:
    command: Callable[[Sequence[str], str], list[str]]
    """From the rule files and the report's path. It scans the folder in which it is started."""
    results: Mapping[str, str]
    canary: str
    """A config with one rule, `{id}`, that reports every file that is scanned."""
    is_anchored: Callable[[str], bool]
    """Whether a path pattern may hold only from the top of the project."""
    reads_one_file: bool = False
    env: Mapping[str, str] = field(default_factory=dict)
    beside: Callable[[Path, str], dict[str, bytes]] = lambda _root, _config: {}
    """The files that it needs in the folder that it scans."""
    unchecked: str | None = None
    """An option that skips its check of the rule files, which the baseline has made."""


def canary_id(path: str) -> str:
    return f"rulerent-canary-{hashlib.sha256(path.encode(errors='replace')).hexdigest()[:12]}"


def _gitleaks(configs: Sequence[str], report: str) -> list[str]:
    fixed = "gitleaks detect --no-git --no-banner --redact --exit-code=0 --source=. --report-format=json"
    return [*fixed.split(), f"--report-path={report}", f"--config={configs[0]}"]


def _semgrep(configs: Sequence[str], report: str) -> list[str]:
    fixed = "semgrep scan --metrics=off --disable-version-check --no-git-ignore --quiet --json"
    return [*fixed.split(), f"--output={report}", *(f"--config={path}" for path in configs), "."]


def _extended(root: Path, config: str) -> dict[str, bytes]:
    """gitleaks looks for the file that a config extends from where it was started."""
    found: dict[str, bytes] = {}
    with suppress(OSError, ValueError, LookupError, TypeError):
        for _ in range(_DEEPEST_EXTENSION):
            path = PurePosixPath(tomllib.loads((root / config).read_text("utf-8"))["extend"]["path"])
            if path.is_absolute() or ".." in path.parts or not (root / path).is_file():
                break
            if not is_inside(root, str(path)):
                break
            config = str(path)
            found[config] = (root / path).read_bytes()
    return found


PRESETS = {
    "gitleaks": Preset(
        _gitleaks,
        {"findings": "", "path": "File", "id": "RuleID", "line": "StartLine"},
        '[[rules]]\nid = "{id}"\ndescription = "canary"\npath = "."\n',
        lambda regex: bool(_START.search(regex)),
        reads_one_file=True,
        beside=_extended,
    ),
    "semgrep": Preset(
        _semgrep,
        {"findings": "results", "path": "path", "id": "check_id", "line": "start.line"}
        | {"scanned": "paths.scanned", "errors": "errors"},
        '{"rules": [{"id": "{id}", "languages": ["regex"], "severity": "ERROR", "message": "canary", '
        '"pattern-regex": "\\\\S+"}]}\n',
        lambda glob: "/" in glob.removeprefix("**/").removesuffix("**").rstrip("/"),
        env={"SEMGREP_SEND_METRICS": "off", "SEMGREP_ENABLE_VERSION_CHECK": "0"},
        # Without a list of its own, it skips such folders as tests/ and vendor/.
        beside=lambda _root, _config: {".semgrepignore": b""},
        # The check starts a process for each file.
        unchecked="--x-rule-validation=none",
    ),
}
