"""Entries whose removal changes no decision, each with the entry that makes it so."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from rulerent.agents.claude.command_pattern import CommandPattern, command_pattern
from rulerent.agents.claude.coverage import ANYTHING, covers, is_same, pattern_of
from rulerent.agents.claude.entries import LISTS, Entry
from rulerent.agents.claude.folders import Folders
from rulerent.agents.claude.forms import is_rewritten
from rulerent.agents.claude.permissions import Permissions
from rulerent.agents.claude.rulebook import Rulebook
from rulerent.agents.claude.script import is_modelled, read_script
from rulerent.agents.claude.wrappers import WRAPPERS

# Team-mates lack the user's and the local file. A start in a subfolder lacks the project's.
_ALWAYS_WITH = {"local": ("user", "managed"), "user": ("managed",)}
_WITH_HERE = {"local": ("project",), "project": ("local", "user", "managed")}


def redundant_entries(permissions: Permissions, sound: Sequence[Entry]) -> dict[Entry, Entry]:
    """Among the `sound` entries. No entry that is named as a reason is itself listed for its own file."""
    judge = _Judge(permissions, sound, _ALWAYS_WITH)
    reasons = {entry: found for entry in sound if (found := list(judge.reasons(entry)))}
    gone: set[Entry] = set()
    # From the end, so that the first of equal entries stays.
    for entry in reversed(reasons):
        if any(other not in gone for other in reasons[entry]):
            gone.add(entry)
    chosen = {}
    for entry, others in reasons.items():
        staying = [other for other in others if other not in gone]
        if entry in gone and staying:
            chosen[entry] = min(staying, key=lambda other: _rank(entry, other))
    return chosen


def idle_here(permissions: Permissions, sound: Sequence[Entry], *, is_trusted: bool) -> dict[Entry, Entry]:
    """Entries that decide nothing for this user in this folder, but do where another file is absent."""

    def is_news(entry: Entry, other: Entry) -> bool:
        # A shared entry or a deny that is covered is worth keeping, so there is nothing to say.
        is_own_allow = (entry.scope, entry.list_name) == ("local", "allow")
        return other.list_name != entry.list_name or (is_trusted and is_own_allow)

    if len({entry.scope for entry in sound}) < 2:
        return {}
    judge = _Judge(permissions, sound, _WITH_HERE)
    chosen = {}
    for entry in sound:
        others = (other for other in judge.reasons(entry) if other.scope != entry.scope)
        if telling := [other for other in others if is_news(entry, other)]:
            chosen[entry] = min(telling, key=lambda other: _rank(entry, other))
    return chosen


def nearly_covered(sound: Sequence[Entry]) -> dict[Entry, Entry]:
    """Allow entries beside one for all of Bash. They still change what happens to a background job."""
    allows = [entry for entry in sound if entry.tool == "Bash" and entry.list_name == "allow"]
    whole = {entry.place.file: entry for entry in reversed(allows) if entry.is_bare}
    beside = (entry for entry in allows if not entry.is_bare and entry.place.file in whole)
    return {entry: whole[entry.place.file] for entry in beside if _is_simple(_command(entry).head.strip())}


def _rank(entry: Entry, other: Entry) -> tuple[bool, int, bool]:
    return other.place.file != entry.place.file, -LISTS.index(other.list_name), not is_same(entry, other)


class _Judge:
    def __init__(
        self, permissions: Permissions, sound: Sequence[Entry], present: Mapping[str, Sequence[str]]
    ) -> None:
        """`present` gives the scopes whose files count as standing beside each scope's."""
        self._permissions, self._present = permissions, present
        self._rules = Rulebook(sound, Folders(permissions.launch, ()))
        self._bare = [entry for entry in sound if entry.is_bare]
        self._by_tool: dict[str, list[Entry]] = defaultdict(list)
        for entry in sound:
            if not entry.is_bare:
                self._by_tool[entry.tool].append(entry)
        # Entries with a flaw still take part in the exceptions to precedence.
        specific = [entry for entry in permissions.entries if not entry.is_bare]
        self._commands = {
            name: [_command(entry) for entry in specific if entry.tool == "Bash" and entry.list_name == name]
            for name in ("ask", "deny")
        }
        self._carved = {_list_of(entry) for entry in specific if (entry.specifier or "").startswith("!")}

    def reasons(self, entry: Entry) -> Iterator[Entry]:
        for other in self._candidates(entry):
            is_present = other.place.file == entry.place.file or other.scope in self._present.get(
                entry.scope, ()
            )
            is_as_strong = LISTS.index(other.list_name) >= LISTS.index(entry.list_name)
            if other != entry and is_present and is_as_strong and self._replaces(other, entry):
                yield other

    def _candidates(self, entry: Entry) -> list[Entry]:
        if entry.tool != "Bash" or entry.is_bare:
            return [*self._bare, *self._by_tool[entry.tool]]
        example = ANYTHING.join(_command(entry).shapes[-1])
        return [
            *self._bare,
            *(other for name in LISTS for other, _ in self._rules.for_command(name, example)),
        ]

    def _replaces(self, other: Entry, entry: Entry) -> bool:
        if self._carved & {_list_of(entry), _list_of(other)}:
            return False
        if other.list_name == entry.list_name and is_same(other, entry):
            return True
        if not covers(other, entry) or self._is_set_aside(other):
            return False
        if entry.is_bare:
            return True
        if entry.tool == "Bash":
            return self._replaces_command(other, entry)
        if entry.tool in ("Read", "Edit") and entry.list_name == "allow" and other.list_name != "allow":
            # The shell heeds a path's allow rule but no ask rule, and an Edit allow also permits reading.
            return other.list_name == "deny" and (entry.tool == "Read" or pattern_of(entry).anchor == "cwd")
        return True

    def _is_set_aside(self, other: Entry) -> bool:
        """Mode auto drops broad allow rules. The sandbox reads domains, and skips a bare ask."""
        if self._permissions.mode in ("auto", "plan") and other.list_name == "allow":
            return other.tool in ("Bash", "Agent")
        is_outranked = other.list_name == "ask" or other.tool == "WebFetch"
        return self._permissions.is_sandboxed and other.is_bare and is_outranked

    def _replaces_command(self, other: Entry, entry: Entry) -> bool:
        narrow, broad = _command(entry), _command(other)
        if other.is_bare and (other.list_name == "deny" or entry.list_name == "allow" != other.list_name):
            return True
        if other.is_bare and other.list_name == "allow":
            return False
        is_quoted = re.search(r"['\"\\]", entry.specifier or "")
        if entry.list_name == "allow" != other.list_name and is_quoted and not is_same(entry, other):
            return False
        if narrow.kind == "wildcard" or broad.equals(narrow.head):
            return True
        # An entry that spells a command out can do what a broader one cannot.
        if not _is_simple(narrow.head):
            return False
        if entry.list_name == "ask":
            return not any(_may_meet(narrow, deny) for deny in self._commands["deny"])
        if entry.list_name == "deny":
            close_asks = (ask for ask in self._commands["ask"] if ask.kind != "wildcard")
            return all(_last_word(ask) != _last_word(narrow) for ask in close_asks)
        return True


def _command(entry: Entry) -> CommandPattern:
    return command_pattern(entry.specifier or "*")


def _list_of(entry: Entry) -> tuple[str, str, str]:
    return entry.place.file, entry.list_name, entry.tool


def _is_simple(text: str) -> bool:
    script = read_script(text) if is_modelled(text) else None
    if not script or script.obstacle or len(script.parts) != 1:
        return False
    command = script.parts[0].command
    return command.text == text and not is_rewritten(command)


def _last_word(pattern: CommandPattern) -> str:
    """All spellings of one command end in the same word."""
    return re.sub(r"['\"\\]", "", pattern.head).rstrip().rpartition(" ")[2].rpartition("/")[2]


def _may_meet(ask: CommandPattern, deny: CommandPattern) -> bool:
    """Whether the deny could match some spelling of the command that the ask spells out."""
    asked, denied = (pattern.head.partition(" ")[0] for pattern in (ask, deny))
    is_indirect = any(not re.fullmatch(r"[\w.-]+", name) for name in (asked, denied))
    return is_indirect or asked in WRAPPERS or any(name.startswith(denied) for name in (asked, *WRAPPERS))
