"""The config that Codex meets in a copy: the user's own, the project's, and rulerent's on top."""

import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

import tomlkit

from rulerent.agents.codex.config import CodexConfig, read_config
from rulerent.agents.loading import lookup
from rulerent.core.errors import InputError
from rulerent.core.limits import SETTINGS_SIZE
from rulerent.core.request import Request
from rulerent.disk.home import expanded
from rulerent.disk.inside import belongs_to, real
from rulerent.disk.reading import read_bytes
from rulerent.models.agent.origin import Origin
from rulerent.models.agent.output import table
from rulerent.models.agent.seat import Seat
from rulerent.syntax.words import word_set

_ALWAYS: dict[str, Any] = {
    "cli_auth_credentials_store": "file",
    "approvals_reviewer": "user",
    "analytics.enabled": False,
    "agents.enabled": False,
    "notify": [],
    "project_root_markers": [".git"],
    "sandbox_workspace_write": {"writable_roots": [], "exclude_slash_tmp": True},
}
_OFF = word_set(
    "apps plugins hooks memories multi_agent browser_use computer_use unbounded_connection_retries"
)
_OFF_FOR_TEXT = word_set(
    "shell_tool shell_snapshot view_image goals image_generation sleep_tool tool_suggest"
)
_FOR_TEXT: dict[str, Any] = {
    "web_search": "disabled",
    "skills.include_instructions": False,
    "skills.bundled.enabled": False,
}
_NO_TOOLS = "Call no tool in this turn. Give your whole answer as text."
_BUILT_IN = ("openai", "ollama", "lmstudio", "amazon-bedrock")


class CodexSettings:
    def __init__(self, origin: Origin, effort: str | None) -> None:
        self._origin, self._effort = origin, effort

    @cached_property
    def files(self) -> Mapping[Path, bytes]:
        found: dict[Path, bytes] = {}
        for layer in self.project.layers:
            paths = [layer.folder / "config.toml", *layer.folder.glob("rules/*.rules")]
            paths += [layer.folder / name for name in _prompt_file(layer.document)]
            for path in (Path(os.path.normpath(path)) for path in sorted(paths)):
                with suppress(OSError):
                    found[path] = read_bytes(path, SETTINGS_SIZE)
        return {path: content for path, content in found.items() if path.is_relative_to(self._origin.top)}

    @cached_property
    def imposed(self) -> Mapping[str, str]:
        """A file that takes the place of Codex's own prompt. No setting undoes that."""
        named = [(layer, name) for layer in self._config.layers for name in _prompt_file(layer.document)]
        if not named:
            return {}
        layer, name = named[-1]
        path = real(layer.folder / name)
        if layer.scope == "project" and not belongs_to(self._origin.top, path):
            message = (
                "`model_instructions_file` lies outside the project, so it is sent to no model. Remove it."
            )
            raise InputError(message, slug="outside-file", file=layer.shown)
        return {self._origin.launch.shown(path): lookup.read_text(path)}

    @cached_property
    def _config(self) -> CodexConfig:
        return read_config(self._origin.launch, trusted=True)

    @cached_property
    def project(self) -> CodexConfig:
        return read_config(self._origin.alone)

    def value(self, key: str, *, users: bool = False) -> Any:
        layers = (layer for layer in reversed(self._config.layers) if not users or layer.scope != "project")
        return next((layer.document[key] for layer in layers if key in layer.document), None)

    @property
    def provider(self) -> str:
        """Codex takes no provider from a project's config."""
        return str(self.value("model_provider", users=True) or "openai")

    @property
    def url(self) -> str | None:
        defined = table({"all": self.value("model_providers", users=True)}, "all")
        own = self.value("openai_base_url", users=True) if self.provider == "openai" else None
        url = own or table(defined, self.provider).get("base_url")
        return url if isinstance(url, str) else None

    def arguments(self, request: Request, seat: Seat) -> Iterator[str]:
        for key, value in self._overrides(request, seat).items():
            yield from ("--config", f"{key}={_toml(value)}")

    def _overrides(self, request: Request, seat: Seat) -> dict[str, Any]:
        home = str(seat.private / "codex")
        off = _OFF if request.task else _OFF | _OFF_FOR_TEXT
        servers = {
            name for layer in self._config.layers for name in table(dict(layer.document), "mcp_servers")
        }
        instructions = (request.system, "" if request.task else _NO_TOOLS)
        found = (
            _ALWAYS
            | {f"features.{name}": False for name in sorted(off)}
            | ({} if request.task else _FOR_TEXT)
        )
        found |= {
            "sqlite_home": home,
            "log_dir": f"{home}/log",
            "projects": {str(seat.copy.top): {"trust_level": "trusted"}},
            "mcp_servers": {name: {"enabled": False} for name in sorted(servers)},
            "developer_instructions": "\n\n".join(filter(None, instructions)),
            # As they were when the pile was read, without the user's config.
            "project_doc_max_bytes": self.project.project_doc_max_bytes,
            "project_doc_fallback_filenames": list(self.project.project_doc_fallback_filenames),
        }
        if self._effort:
            found["model_reasoning_effort"] = self._effort
        if self.provider not in _BUILT_IN:
            retries = {"request_max_retries": 0, "stream_max_retries": 2 if request.task else 0}
            found["model_providers"] = {self.provider: retries}
        return found


def _prompt_file(document: Mapping[str, Any]) -> Iterator[Path]:
    if isinstance(name := document.get("model_instructions_file"), str):
        yield expanded(name)


def _toml(value: Any) -> str:
    """On one line."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_toml(key)} = {_toml(each)}" for key, each in value.items()) + "}"
    return str(tomlkit.item(value).as_string())
