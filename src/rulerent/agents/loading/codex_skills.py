"""The skills that Codex lists for the model: by name and path, and by default without a description."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from rulerent.agents.codex.config import CodexConfig
from rulerent.agents.launch import Launch
from rulerent.agents.loading import files, lookup
from rulerent.agents.loading.encoding import first_garbled_line, is_wide
from rulerent.agents.loading.folders import inwards
from rulerent.agents.loading.header import mapping_in, read_header
from rulerent.agents.loading.listing import cut_short, listed
from rulerent.core.pile import Cause, Kind, Loads, PileFile, Scope
from rulerent.disk import inside

_LONGEST_NAME = 64
_LONGEST_DESCRIPTION = 1_024


def skills(launch: Launch, config: CodexConfig) -> list[PileFile]:
    homes: list[tuple[Path, Scope | None]] = [
        (folder / name / "skills", None)
        for folder in inwards(launch, config.project_root)
        for name in (".codex", ".agents")
    ]
    if launch.user:
        homes += [(launch.codex_dir / "skills", Scope.USER), (launch.home / ".agents/skills", Scope.USER)]
    found = {
        inside.real(path): _skill(files.whole(files.unread(launch, path, Kind.SKILL, scope)), config)
        for home, scope in reversed(homes)
        for path in _skill_files(home)
    }
    return sorted(found.values(), key=lambda file: (file.scope is Scope.USER, file.text, file.path))


def _skill_files(home: Path) -> Iterator[Path]:
    for path in lookup.files_below(home):
        is_hidden = any(part.startswith(".") for part in path.relative_to(home).parts)
        if path.name == "SKILL.md" and not is_hidden and not path.is_symlink():
            yield path


def _skill(file: PileFile, config: CodexConfig) -> PileFile:
    if file.loads is Loads.NEVER:
        return file
    header = read_header(file.source)
    name, description = header.text("name") or file.path.parent.name, header.text("description")
    if fault := _fault(file, header.valid, name, description):
        return files.never(file, Cause.FRONT_MATTER, fault)
    if why := _why_hidden(file, config):
        return files.never(file, Cause.HIDDEN, why)
    if [True, *_values(config, "features", "omit_skill_descriptions")][-1] is not False:
        return listed(file, header, f"- {name}", [header.span("name")])
    description = " ".join(description.split())
    file = listed(file, header, f"- {name}: {description}", [header.span("description")])
    if len(description) <= _LONGEST_DESCRIPTION:
        return file
    length = _LONGEST_DESCRIPTION - 3
    file = listed(file, header, f"- {name}: {description[:length]}...", list(file.kept))
    return cut_short(file, length, f"a description is cut at {_LONGEST_DESCRIPTION:,} characters")


def _fault(file: PileFile, is_valid: bool, name: str, description: str) -> str | None:
    if is_wide(file) or first_garbled_line(file):
        return "it is not UTF-8"
    if file.source.startswith("---\r") and "\n" not in file.source:
        return "its lines end in CR alone, which hides its front matter"
    if file.source.startswith("\ufeff"):
        return "a byte order mark hides its front matter"
    if not is_valid:
        return "its front matter is not valid YAML"
    if not description:
        return "it needs a description in its front matter"
    return f"its name is longer than {_LONGEST_NAME} characters" if len(name) > _LONGEST_NAME else None


def _why_hidden(file: PileFile, config: CodexConfig) -> str | None:
    policy = (mapping_in(lookup.read_text(file.path.parent / "agents/openai.yaml")) or {}).get("policy")
    if isinstance(policy, dict) and policy.get("allow_implicit_invocation") is False:
        return "allow_implicit_invocation keeps it from the model"
    lists = [entries for entries in _values(config, "skills", "config") if isinstance(entries, list)]
    off = [
        e.get("path")
        for entries in lists
        for e in entries
        if isinstance(e, dict) and e.get("enabled") is False
    ]
    return "skills.config turns it off" if str(file.path) in off or str(file.real) in off else None


def _values(config: CodexConfig, table: str, key: str) -> list[Any]:
    tables = (layer.document.get(table) for layer in config.layers if layer.is_loaded)
    return [found[key] for found in tables if isinstance(found, dict) and key in found]
