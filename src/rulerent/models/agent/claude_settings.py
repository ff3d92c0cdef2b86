"""The settings that Claude Code meets in a copy: the user's own, the project's, and rulerent's on top."""

import os
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from rulerent.agents.claude.scopes import SettingsFile, read_settings
from rulerent.agents.loading import lookup
from rulerent.agents.loading.claude_code.options import read_options
from rulerent.core.errors import InputError
from rulerent.core.pile import Loads
from rulerent.disk.inside import real
from rulerent.models.agent.origin import Origin, prose_of
from rulerent.models.agent.output import table
from rulerent.models.agent.seat import Seat

_ABOVE = ("CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", ".claude/**")
_FROM_THE_ROOT = re.compile(r"^(Read|Edit)\(/(?!/)")


class ClaudeSettings:
    def __init__(self, origin: Origin) -> None:
        self._origin = origin

    @cached_property
    def files(self) -> list[SettingsFile]:
        """Highest precedence first."""
        return read_settings(self._origin.launch)

    @property
    def own(self) -> list[SettingsFile]:
        return [file for file in self.files if file.scope in ("project", "local")]

    def value(self, key: str) -> Any:
        return next((file.document[key] for file in self.files if key in file.document), None)

    def variable(self, name: str) -> str | None:
        tables = (*(table(file.document, "env") for file in self.files), os.environ)
        return next((str(each[name]) for each in tables if name in each), None)

    @property
    def accepts_edits(self) -> bool:
        """The one mode that is taken from the project. Any wider one would be a bypass that nobody chose."""
        modes = (file.permissions.get("defaultMode") for file in self.own)
        return next(filter(None, modes), None) == "acceptEdits"

    @property
    def allowed(self) -> list[str]:
        lists = (file.permissions.get("allow") for file in self.own)
        return [rule for rules in lists if isinstance(rules, list) for rule in rules if isinstance(rule, str)]

    def document(self, seat: Seat, variables: dict[str, str], allow: Sequence[str]) -> dict[str, Any]:
        """For `--settings`. The variables are here too, since `env` in any settings beats the environment."""
        document = {"claudeMdExcludes": self._excludes(seat), "outputStyle": "default", "env": variables}
        if not seat.is_full:
            return document | {"disableAllHooks": True}
        # A project's allow rules need trust, which Claude Code keeps by path in a file of the user's.
        rules = [_anchored(seat.inward(rule), seat.cwd) for rule in (*self.allowed, *allow)]
        original = [f"{tool}(/{_glob(self._origin.root)}/**)" for tool in ("Read", "Edit")]
        return document | {"permissions": {"allow": rules, "deny": original}}

    def _excludes(self, seat: Seat) -> list[str]:
        launch = seat.launch(user=True)
        options = read_options(launch)
        for file in prose_of(seat.launch(user=False), "claude-code"):
            if file.loads is Loads.ALWAYS and (glob := options.excluding(file.path)):
                message = (
                    f"`claudeMdExcludes` in your settings has {glob}, so it would not load. Remove that."
                )
                raise InputError(message, slug="wrong-pile", file=file.shown)
        above = [f"{_glob(folder).rstrip('/')}/{name}" for folder in seat.copy.top.parents for name in _ABOVE]
        return list(dict.fromkeys([*above, *_users_files(launch.claude_dir.absolute())]))


def _users_files(folder: Path) -> Iterator[str]:
    for path in (folder / "CLAUDE.md", *lookup.files_below(folder / "rules")):
        yield from (_glob(path), _glob(real(path)))


def _anchored(rule: str, folder: Path) -> str:
    """In a rule, `/` means the folder of the settings that hold it."""
    return _FROM_THE_ROOT.sub(lambda found: f"{found[1]}(/{_glob(folder)}/", rule)


def _glob(path: Path) -> str:
    return re.sub(r"[\\*\[\]{}()!+@|]", "?", str(path))
