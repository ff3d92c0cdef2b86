"""Runs calls through one agent's permissions."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache

from rulerent.agents.claude.permissions import Permissions
from rulerent.agents.claude.scopes import read_settings
from rulerent.agents.codex.rules import Rules, read_rules
from rulerent.agents.launch import Launch
from rulerent.core.finding import Place
from rulerent.core.ruling import Ruling
from rulerent.core.traffic import DistinctCall, PolicyUse, RuleUse
from rulerent.corpus.redaction import redact

Decide = Callable[[DistinctCall, frozenset[Place]], Ruling]
"""The ruling on a call, with some entries taken out."""

_MOST_STAND_INS = 8
_CODEX_EFFECTS = {"allow": "allow", "prompt": "ask", "forbidden": "deny"}
_STRENGTH = ("allow", "ask", "deny")


class PermissionReplay:
    def __init__(
        self, agent: str, entries: Sequence[tuple[Place, RuleUse]], decide: Decide, warnings: Iterable[str]
    ) -> None:
        self._decide, self._warnings = decide, list(warnings)
        self._startup_error: str | None = None
        self.use = PolicyUse(f"{agent} permissions", "permissions", agent, [use for _, use in entries])
        self._at: dict[Place, list[RuleUse]] = defaultdict(list)
        for place, use in entries:
            self._at[place].append(use)

    def run(self, call: DistinctCall) -> Ruling:
        ruling = self._decide(call, frozenset())
        if ruling.startup_error:
            self._startup_error = ruling.startup_error
            ruling = Ruling("unknown", ruling.why)
        if ruling.decision == "unknown":
            self.use.undecided["unknown"] += call.count
            for use in self._named(ruling):
                use.failed += call.count
            return ruling
        self.use.decisions["sandboxed" if ruling.sandboxed else ruling.decision] += call.count
        for use in self._named(ruling):
            use.credit(call)
        self._credit_stand_ins(call, ruling)
        return ruling

    def finish(self) -> list[str]:
        """Notes on each rule why it may have acted unseen, and returns warnings."""
        for use in self.use.rules:
            if use.failed or not self.use.decisions:
                use.doubt = use.doubt or "a ruling that it bears on is unknown"
        if self._startup_error:
            self._warnings.append(f"Codex does not start with today's config: {self._startup_error}")
        return list(map(redact, self._warnings))

    def _credit_stand_ins(self, call: DistinctCall, ruling: Ruling) -> None:
        """A ruling names one of two entries that cover a call, and the other would look as if never met."""
        gone: frozenset[Place] = frozenset()
        for _ in range(_MOST_STAND_INS):
            if not self._named(ruling):
                return
            gone |= {*ruling.rules}
            following = self._decide(call, gone)
            if following.decision != ruling.decision:
                return
            for use in self._named(ruling := following):
                use.credit(call, shared=True)

    def _named(self, ruling: Ruling) -> list[RuleUse]:
        # In a file of one line, an allow and a deny of the same text have the same place.
        return [
            max(self._at[place], key=lambda use: _STRENGTH.index(use.effect or "allow"))
            for place in dict.fromkeys(ruling.rules)
            if place in self._at
        ]


def open_permissions(agent: str, launch: Launch) -> PermissionReplay:
    return _codex(launch) if agent == "codex" else _claude_code(launch)


def _claude_code(launch: Launch) -> PermissionReplay:
    files = read_settings(launch)
    model = Permissions(launch, files)
    without = lru_cache(256)(lambda gone: model.without(each for each in model.entries if each.place in gone))
    idle = "it is not in force: the project is not trusted, or only managed rules count"
    entries = [
        _entry(entry.place, entry.list_name, None if model.in_force(entry) else idle)
        for entry in model.entries
    ]
    return PermissionReplay(
        "claude-code",
        entries,
        lambda call, gone: without(gone).decide(call.tool, call.input, cwd=launch.root / call.folder),
        (f"Claude Code discards all of {file.shown} ({file.fault})." for file in files if file.fault),
    )


def _codex(launch: Launch) -> PermissionReplay:
    files = read_rules(launch)
    model = Rules(launch, files)
    without = lru_cache(256)(lambda gone: model.without(each for each in model.entries if each.place in gone))
    idle = "it is not in force: the project is not trusted"
    entries = [
        _entry(entry.place, _CODEX_EFFECTS[entry.decision], None if file in model.files else idle)
        for file in files
        for entry in file.entries
    ]
    return PermissionReplay(
        "codex", entries, lambda call, gone: without(gone).decide(call.tool, call.input), ()
    )


def _entry(place: Place, effect: str, doubt: str | None) -> tuple[Place, RuleUse]:
    # An entry that was saved from a prompt holds the command, secrets and all.
    text = redact(place.text)
    return place, RuleUse(text, text, place.file, place.line, effect, doubt=doubt)
