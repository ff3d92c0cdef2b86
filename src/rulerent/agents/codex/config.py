"""Codex's config.toml: the system's, the user's, and those of a trusted project from its root inwards."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from rulerent.agents.codex.files import Fault, load_toml
from rulerent.agents.launch import MANAGED_VARIABLE, Launch
from rulerent.core.finding import Place
from rulerent.core.hints import line_at, pasting_slip
from rulerent.core.limits import SETTINGS_SIZE
from rulerent.disk.reading import is_folder, read_bytes

Trust = Literal["trusted", "untrusted"]
Scope = Literal["system", "user", "project"]

_SANDBOXES = ("read-only", "workspace-write", "danger-full-access")
_PROFILES = dict(zip((":read-only", ":workspace", ":danger-full-access"), _SANDBOXES, strict=True))
_PROMPT_KINDS = ("sandbox_approval", "rules", "mcp_elicitations")
_TRUSTS = ("trusted", "untrusted")


def _is_names(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(name, str) for name in value)


def _is_approval(value: Any) -> bool:
    if isinstance(value, dict):
        kinds = value.get("granular")
        return isinstance(kinds, dict) and all(type(kinds.get(kind)) is bool for kind in _PROMPT_KINDS)
    return value in ("on-request", "on-failure", "never")


def _is_projects(value: object) -> bool:
    return isinstance(value, dict) and all(
        isinstance(entry, dict) and entry.get("trust_level", "trusted") in _TRUSTS for entry in value.values()
    )


_CHECKS: Mapping[str, tuple[Any, str]] = {
    "project_doc_max_bytes": (lambda value: type(value) is int and value >= 0, "a whole number"),
    "project_doc_fallback_filenames": (_is_names, "a list of strings"),
    "project_root_markers": (_is_names, "a list of strings"),
    "developer_instructions": (lambda value: isinstance(value, str), "a string"),
    "default_permissions": (lambda value: isinstance(value, str), "a string"),
    "approval_policy": (_is_approval, '"on-request", "never" or a complete granular table'),
    "allow_login_shell": (lambda value: isinstance(value, bool), "true or false"),
    "sandbox_mode": (lambda value: value in _SANDBOXES, "one of " + ", ".join(_SANDBOXES)),
    "projects": (_is_projects, 'a table of folders whose trust_level is "trusted" or "untrusted"'),
    "profile": (lambda value: False, "left out: a profile is chosen with --profile"),
}
_NOT_FOR_A_PROJECT = ("project_root_markers", "projects", "profile")


@dataclass(frozen=True)
class Layer:
    """A folder from which Codex takes config.toml, rules and hooks. It need not hold any."""

    scope: Scope
    folder: Path
    shown: str
    """Its config.toml."""
    is_loaded: bool
    """False in a project that is not trusted."""
    text: str = ""
    document: Mapping[str, Any] = field(default_factory=dict)
    fault: Fault | None = None

    def place(self, key: str) -> Place:
        """The first line that sets a top-level key."""
        found = re.search(rf"^[ \t\[]*[\"']?{re.escape(key)}[\"']?[ \t]*[=.\]].*", self.text, re.M)
        line = self.text.count("\n", 0, found.start()) + 1 if found else 1
        return Place(self.shown, line, found[0].strip() if found else key)


@dataclass(frozen=True)
class CodexConfig:
    layers: tuple[Layer, ...]
    """Weakest first, with those that are not loaded."""
    project_root: Path
    """The nearest folder with a root marker, else the one that Codex starts in."""
    trust: Trust | None
    project_doc_max_bytes: int
    project_doc_fallback_filenames: tuple[str, ...]
    project_root_markers: tuple[str, ...]
    developer_instructions: str | None
    approval_policy: Literal["on-request", "never", "granular", "unless-trusted"]
    declined_prompts: frozenset[str]
    """The kinds that a granular policy turns down unasked, such as "rules"."""
    sandbox_mode: str | None
    """None under a permission profile of the user's own making."""
    allow_login_shell: bool
    faults: tuple[Fault, ...]
    """Each keeps Codex from starting. The value at fault is passed over."""

    def place(self, key: str) -> Place | None:
        """Where the value in force is set."""
        layer = _setting(self.layers, key)
        return layer.place(key) if layer else None


def read_config(launch: Launch, *, trusted: bool | None = None) -> CodexConfig:
    """`trusted` overrides the user's word on the project; False is a project that nobody has vouched for."""
    outer = [_layer(launch, scope, folder, True) for scope, folder in _outer_folders(launch)]
    markers = tuple(_value(outer, "project_root_markers", [".git"]))
    upwards = [launch.cwd, *launch.cwd.parents]
    marked = (folder for folder in upwards if any(os.path.lexists(folder / marker) for marker in markers))
    root = next(marked, launch.cwd)
    levels = _trust_levels(outer)

    def trust_in(*folders: Path) -> Trust | None:
        # A linked worktree has the trust of the checkout that it belongs to.
        candidates = filter(None, (*folders, launch.git_root, launch.main_checkout))
        recorded = next((levels[str(folder)] for folder in candidates if str(folder) in levels), None)
        if trusted is False:
            return "untrusted" if recorded == "untrusted" else None
        return "trusted" if trusted or not launch.user else recorded

    layers = outer + [
        _layer(launch, "project", folder / ".codex", trust_in(folder, root) == "trusted")
        for folder in reversed(upwards[: upwards.index(root) + 1])
        if is_folder(folder / ".codex")
        and os.path.realpath(folder / ".codex") != os.path.realpath(launch.codex_dir)
    ]
    return _settle(layers, root, trust_in(launch.cwd), markers)


def hooks_layer(launch: Launch, layer: Layer) -> Layer:
    """In a linked worktree, a project's hooks come from the same folder of the main checkout."""
    own, main = launch.git_root, launch.outer_checkout
    if own and main and layer.scope == "project" and layer.folder.is_relative_to(own):
        return _layer(launch, "project", main / layer.folder.relative_to(own), layer.is_loaded)
    return layer


def _settle(layers: list[Layer], root: Path, trust: Trust | None, markers: tuple[str, ...]) -> CodexConfig:
    approval = _value(layers, "approval_policy", "unless-trusted" if trust == "untrusted" else "on-request")
    granular = approval["granular"] if isinstance(approval, dict) else {}
    policy = "granular" if isinstance(approval, dict) else approval.replace("on-failure", "on-request")
    return CodexConfig(
        layers=tuple(layers),
        project_root=root,
        trust=trust,
        project_doc_max_bytes=_value(layers, "project_doc_max_bytes", 32_768),
        project_doc_fallback_filenames=tuple(_value(layers, "project_doc_fallback_filenames", [])),
        project_root_markers=markers,
        developer_instructions=_value(layers, "developer_instructions", None),
        approval_policy=policy,  # type: ignore[arg-type]
        declined_prompts=frozenset(kind for kind, is_asked in granular.items() if is_asked is False),
        sandbox_mode=_sandbox(layers, trust),
        allow_login_shell=_value(layers, "allow_login_shell", True),
        faults=tuple(_faults(layers)),
    )


def _sandbox(layers: Sequence[Layer], trust: Trust | None) -> str | None:
    """The last layer that speaks wins, and within a layer the permission profile does."""
    for layer in reversed(layers):
        if (profile := _value([layer], "default_permissions", None)) is not None:
            return _PROFILES.get(profile)
        if mode := _value([layer], "sandbox_mode", None):
            return str(mode)
    return "workspace-write" if trust else "read-only"


def _outer_folders(launch: Launch) -> list[tuple[Scope, Path]]:
    system = launch.managed_dir / "codex" if os.environ.get(MANAGED_VARIABLE) else Path("/etc/codex")
    return [("system", system), ("user", launch.codex_dir)] if launch.user else []


def _trust_levels(layers: Sequence[Layer]) -> dict[str, Trust]:
    tables = (layer.document["projects"] for layer in layers if _is_projects(layer.document.get("projects")))
    return {
        folder: entry["trust_level"]
        for table in tables
        for folder, entry in table.items()
        if "trust_level" in entry
    }


def _layer(launch: Launch, scope: Scope, folder: Path, is_loaded: bool) -> Layer:
    shown = launch.shown(folder / "config.toml")
    text, line = "", 1
    try:
        text = read_bytes(folder / "config.toml", SETTINGS_SIZE).decode("utf-8-sig")
        document = load_toml(text)
    except (FileNotFoundError, NotADirectoryError):
        return Layer(scope, folder, shown, is_loaded)
    except OSError as error:
        reason = f"the file cannot be read ({error.strerror})"
    except UnicodeDecodeError as error:
        reason, line = "the file is not UTF-8", error.object.count(b"\n", 0, error.start) + 1
    except (ValueError, RecursionError) as error:
        at = re.search(r" \(at (?:line (\d+).*|end of document)\)$", str(error))
        reason = f"this is not valid TOML ({str(error)[: at.start() if at else None]})"
        line = int(at[1]) if at and at[1] else text.rstrip().count("\n") + 1
    else:
        ignored = _NOT_FOR_A_PROJECT if scope == "project" else ()
        kept = {key: value for key, value in document.items() if key not in ignored}
        return Layer(scope, folder, shown, is_loaded, text, kept)
    written = line_at(text, line)
    fault = Fault(shown, line, reason, written.strip(), pasting_slip(written))
    return Layer(scope, folder, shown, is_loaded, text, fault=fault)


def _setting(layers: Sequence[Layer], key: str) -> Layer | None:
    return next((layer for layer in reversed(layers) if layer.is_loaded and key in layer.document), None)


def _value(layers: Sequence[Layer], key: str, default: Any) -> Any:
    layer = _setting(layers, key)
    return layer.document[key] if layer and _CHECKS[key][0](layer.document[key]) else default


def _faults(layers: Sequence[Layer]) -> Iterator[Fault]:
    yield from (layer.fault for layer in layers if layer.is_loaded and layer.fault)
    # Codex checks the merged document, so a bad value that a later layer replaces does no harm.
    for key, (is_valid, wanted) in _CHECKS.items():
        if (layer := _setting(layers, key)) and not is_valid(layer.document[key]):
            place = layer.place(key)
            yield Fault(place.file, place.line, f"{key} must be {wanted}", place.text)
