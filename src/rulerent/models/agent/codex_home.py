"""A CODEX_HOME for one seat. It links to the user's login and config, and has none of their prose.

Codex writes through the link when it renews a login, so nothing is copied and no new token is lost.
"""

from pathlib import Path

from rulerent.agents.loading import lookup
from rulerent.disk.inside import real
from rulerent.disk.writing import write_file
from rulerent.workspace.files import remove

_LOGIN = ("auth.json", "auth.lock")
_CONFIG = ("config.toml", ".env", "rules")
_NEVER = ("AGENTS.md", "AGENTS.override.md", "hooks.json", "sessions", "skills", "memories", "log", "tmp")


def furnish_home(own: Path, home: Path) -> None:
    if not home.exists():
        home.mkdir(mode=0o700)
        config = lookup.read_text(own / "config.toml")
        for path in lookup.children(own):
            # A relative path in config.toml starts from the folder in which Codex finds that.
            is_named = any(f"{mark}{path.name}" in config for mark in ('"', "'", '"./', "'./"))
            if path.name in (*_LOGIN, *_CONFIG) or (is_named and path.name not in _NEVER):
                (home / path.name).symlink_to(path)
    remove(home / "sessions")


def keep_login(own: Path, home: Path) -> None:
    """Should a version of Codex put a new file in place of the link, that file is the one valid login."""
    renewed, original = home / "auth.json", real(own / "auth.json")
    if renewed.is_symlink() or not renewed.is_file() or not original.is_file():
        return
    if renewed.stat().st_mtime_ns >= original.stat().st_mtime_ns:
        write_file(original, renewed.read_bytes())
    renewed.unlink()
    renewed.symlink_to(own / "auth.json")


def transcript_in(home: Path) -> str:
    return "\n".join(lookup.read_text(path, 256 << 20) for path in sorted(home.glob("sessions/**/*.jsonl")))
