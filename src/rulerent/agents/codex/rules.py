"""What Codex's `.rules` say to a shell command."""

import copy
import os
import posixpath
import re
import shlex
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from rulerent.agents.codex.config import CodexConfig, Layer, read_config
from rulerent.agents.codex.files import Fault, load_toml
from rulerent.agents.codex.prefix import Entry, by_program, matching
from rulerent.agents.codex.purge import purged
from rulerent.agents.codex.rules_file import RulesFile, parse_rules
from rulerent.agents.codex.shell import LONGEST, SHELLS, Words, is_dangerous, is_tangled, plain_commands
from rulerent.agents.launch import Launch
from rulerent.core.counting import few
from rulerent.core.finding import Place
from rulerent.core.limits import SETTINGS_SIZE
from rulerent.core.ruling import Ruling
from rulerent.disk.reading import read_bytes

__all__ = ["VERSION", "Entry", "Rules", "RulesFile", "layer_of", "parse_rules", "read_rules"]

VERSION = "0.177.3"
SHELL_TOOLS = ("Bash", "exec_command")

_WIDEST = 200
_MOST_NAMED = 10
_PATCH = re.compile(r"\s*(?:cd [^&]+&&\s*)?apply_?patch\b")
_UNSPLIT = (
    " Codex splits only chains of plain words, so no rule for a command inside this one applies,"
    " not even a forbidden one."
)


def read_rules(launch: Launch) -> list[RulesFile]:
    """In load order, with those of a project that is not trusted. `Rules` leaves these out."""
    return [
        file for layer in read_config(launch).layers for file in _files_in(layer.folder / "rules", launch)
    ]


def layer_of(file: RulesFile, launch: Launch, config: CodexConfig) -> Layer | None:
    folder = (launch.root / file.shown).parent
    return next((layer for layer in config.layers if folder in (layer.folder, layer.folder / "rules")), None)


class Rules:
    """A `Ruling` with a `startup_error` says `deny`, since nothing runs. It is no rule's doing."""

    def __init__(self, launch: Launch, files: Sequence[RulesFile], *, trusted: bool | None = None) -> None:
        self.config = config = read_config(launch, trusted=trusted)
        layers = [layer_of(file, launch, config) for file in files]
        loaded = (file for file, layer in zip(files, layers, strict=True) if not layer or layer.is_loaded)
        self.files = [purged(file, launch) for file in loaded]
        self._all = [entry for file in self.files for entry in file.entries]
        self._cwd = str(launch.cwd)
        self._index = by_program(self._all)
        self._hosts = {name: paths for file in self.files for name, paths in file.hosts.items()}
        self._removed: frozenset[Entry] = frozenset()
        self._error = next(filter(None, (*config.faults, *(file.error for file in self.files))), None)
        self._doubt = next((file.doubt for file in self.files if file.doubt), _requirements(launch, config))
        self._shell = _login_shell()

    @property
    def entries(self) -> list[Entry]:
        """Those in force."""
        return [entry for entry in self._all if entry not in self._removed]

    def without(self, entries: Iterable[Entry]) -> "Rules":
        fewer = copy.copy(self)
        fewer._removed = self._removed | frozenset(entries)
        return fewer

    def decide(self, tool: str, tool_input: Mapping[str, Any]) -> Ruling:
        if error := self._error:
            why = f"Codex does not start, so nothing runs: {error.reason}."
            return Ruling("deny", why, (error.place,), startup_error=str(error))
        script = tool_input.get("command", tool_input.get("cmd"))
        if tool not in SHELL_TOOLS:
            return Ruling("unknown", f"Codex's rules cover shell commands only, and {tool} is not modelled.")
        if not isinstance(script, str) or re.search("[\0\ud800-\udfff]", script):
            return Ruling("unknown", "The input's command is missing, or is not text.")
        if len(script) > LONGEST:
            return Ruling("unknown", f"A command of more than {LONGEST:,} characters is not parsed.")
        if is_tangled(script):
            return Ruling("unknown", "A command with this many pipes or unpaired brackets is not parsed.")
        if doubt := self._doubt:
            return Ruling("unknown", f"Not all rules are known: {doubt}.", (doubt.place,))
        if _PATCH.match(script):
            return Ruling("unknown", "Codex takes this for a patch and not a command, which is not modelled.")
        shell = tool_input.get("shell") or self._shell
        if not isinstance(shell, str) or posixpath.basename(shell) not in SHELLS:
            return Ruling("unknown", f"The shell {shell} is not modelled.")
        escalates = tool_input.get("sandbox_permissions") not in (None, "use_default")
        if escalates and (refusal := self._refusal("sandbox_approval", "The call asks to leave the sandbox")):
            return refusal
        is_login = self.config.allow_login_shell and tool_input.get("login") is not False
        whole = (shell, "-lc" if is_login else "-c", script)
        commands = plain_commands(script)
        ruling = self._judge(commands or (whole,), escalates)
        return (
            ruling
            if commands or ruling.rules or not script.strip()
            else replace(ruling, why=ruling.why + _UNSPLIT)
        )

    def _judge(self, commands: Sequence[Words], escalates: bool) -> Ruling:
        matches = {
            words: matching(words, self._index, self._hosts, self._cwd, self._removed) for words in commands
        }

        def deciding(decision: str) -> dict[Place, Words]:
            pairs = ((entry, words) for words, entries in matches.items() for entry in entries)
            return {entry.place: words for entry, words in pairs if entry.decision == decision}

        if forbidden := deciding("forbidden"):
            return Ruling("deny", f"A rule forbids {_named(forbidden.values())}.", tuple(forbidden))
        if prompted := deciding("prompt"):
            cause = f"A rule asks about {_named(prompted.values())}"
            ruling = self._refusal("rules", cause) or Ruling("ask", f"{cause}.")
            return replace(ruling, rules=(*prompted, *ruling.rules))
        if unmatched := [words for words, entries in matches.items() if not entries]:
            return self._by_default(unmatched, escalates)
        return Ruling(
            "allow", "Rules allow every part, so it runs outside the sandbox.", tuple(deciding("allow"))
        )

    def _by_default(self, unmatched: list[Words], escalates: bool) -> Ruling:
        sandbox = self.config.sandbox_mode
        uncovered = f"No rule covers {_named(unmatched)}"
        if any(map(is_dangerous, unmatched)):
            cause = f"{uncovered}, and Codex asks about a forced rm"
            if self.config.approval_policy == "granular":
                return Ruling("ask", f"{cause}.")
        elif self.config.approval_policy == "unless-trusted":
            cause = f"{uncovered}, and the project is marked as untrusted"
        elif sandbox is None:
            return Ruling("unknown", f"{uncovered}, and the permission profile in force is not modelled.")
        elif sandbox == "danger-full-access":
            return Ruling("allow", f"{uncovered}, and the sandbox is switched off, so it runs unconfined.")
        elif escalates:
            cause = f"{uncovered}, and the call asks to leave the sandbox"
        else:
            return Ruling("allow", f"{uncovered}, so it runs inside the sandbox.", sandboxed=True)
        return self._refusal("sandbox_approval", cause) or Ruling("ask", f"{cause}.")

    def _refusal(self, kind: str, cause: str) -> Ruling | None:
        """None where the approval policy lets this kind of question through to the user."""
        if self.config.approval_policy != "never" and kind not in self.config.declined_prompts:
            return None
        setting = tuple(filter(None, [self.config.place("approval_policy")]))
        return Ruling("deny", f"{cause}, but approval_policy turns the question down.", setting)


def _files_in(folder: Path, launch: Launch) -> Iterator[RulesFile]:
    def unreadable(path: Path, error: OSError) -> RulesFile:
        shown = launch.shown(path)
        return RulesFile(shown, error=Fault(shown, 1, f"this cannot be read ({error.strerror})"))

    try:
        paths = sorted(path for path in folder.iterdir() if path.suffix == ".rules")
    except FileNotFoundError:
        return
    except OSError as error:
        yield unreadable(folder, error)
        return
    for path in paths:
        try:
            if path.is_symlink():
                yield RulesFile(launch.shown(path), is_link=True)
            elif path.is_file():
                yield parse_rules(read_bytes(path, SETTINGS_SIZE), launch.shown(path))
        except OSError as error:
            file = unreadable(path, error)
            yield replace(file, error=None, doubt=file.error) if os.access(path, os.R_OK) else file


def _requirements(launch: Launch, config: CodexConfig) -> Fault | None:
    """An administrator can add rules, and overrule the user's approval and sandbox settings."""
    folders = (layer.folder for layer in config.layers if layer.scope == "system")
    for path in (
        folder / name for folder in folders for name in ("requirements.toml", "managed_config.toml")
    ):
        try:
            keys = " ".join(load_toml(read_bytes(path, SETTINGS_SIZE).decode("utf-8-sig")))
        except (OSError, ValueError, RecursionError):
            continue
        if any(word in keys for word in ("rules", "approval", "sandbox", "permission")):
            return Fault(launch.shown(path), 1, "an administrator's requirements are not modelled")
    return None


def _login_shell() -> str:
    try:
        import pwd

        shell = pwd.getpwuid(os.getuid()).pw_shell
    except (ImportError, KeyError):
        shell = ""
    return shell if posixpath.basename(shell) in SHELLS else "/bin/bash"


def _named(commands: Iterable[Words]) -> str:
    lines = [shlex.join(words) for words in dict.fromkeys(commands)]
    shown = [f"`{line if len(line) <= _WIDEST else line[:_WIDEST] + '...'}`" for line in lines]
    return few(shown, _MOST_NAMED)
