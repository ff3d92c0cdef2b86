"""Files whose rules are an agent's permission entries."""

import re
from collections.abc import Iterator
from pathlib import Path

from rulerent.agents.claude import entries as claude
from rulerent.agents.claude.findings import entry_flaw
from rulerent.agents.claude.scopes import SettingsFile, parse_settings
from rulerent.agents.codex import prefix as codex
from rulerent.agents.codex.rules_file import RulesFile, parse_rules
from rulerent.agents.launch import Launch
from rulerent.core.errors import InputError
from rulerent.core.rule import Direction
from rulerent.syntax.data.json_file import items_at
from rulerent.syntax.naming import Namer, slug
from rulerent.syntax.removal import with_blank_line
from rulerent.syntax.rule_file import RuleFile
from rulerent.syntax.site import Site, Watch

_NOTHING = "(?!)"
_DIRECTIONS = {
    "allow": Direction.ALLOW,
    "ask": Direction.ASK,
    "prompt": Direction.ASK,
    "deny": Direction.FLAG,
    "forbidden": Direction.FLAG,
}


def launch_for(root: Path, path: str) -> Launch:
    """The agent is taken to start beside the file's `.claude` or `.codex`, with no config of the user's."""
    own = (folder for folder in Path(path).parents if folder.name in (".claude", ".codex"))
    return Launch.at(root / next(own, Path("none")).parent, root, user=False)


class ClaudeSettings(RuleFile):
    def __init__(self, path: str, content: bytes, namer: Namer, launch: Launch) -> None:
        is_local = path.endswith("settings.local.json")
        self.settings: SettingsFile = parse_settings(
            content, launch.root / path, "local" if is_local else "project", launch
        )
        if fault := self.settings.fault:
            message = f"Claude Code discards this whole file, since {fault.reason}. {fault.remedy}"
            raise InputError(message, slug="bad-settings", file=path, line=fault.line)
        self._by_start: dict[int, claude.Entry] = {}
        self._launch = launch
        super().__init__(path, content, namer, finder=self._find)
        self.entries = {rule: self._by_start[rule.span.start] for rule in self.rules}

    def _find(self, source: bytes) -> Iterator[Site]:
        lists = {name: items_at(source, ("permissions", name)) for name in claude.LISTS}
        for entry in claude.entries_of(self.settings, self._launch):
            item = lists[entry.list_name][entry.index]
            self._by_start[item.span.start] = entry
            carves_out = entry.tool != "Bash" and (entry.specifier or "").startswith("!")
            direction = Direction.UNCLEAR if carves_out else _DIRECTIONS[entry.list_name]
            flaw = entry_flaw(entry, self._launch)
            dead = flaw.cause if flaw and flaw.is_inert else None
            yield Site(
                item.span,
                "entry",
                name=slug(entry.text),
                scopes=("permissions", entry.list_name),
                patterns=(_NOTHING,) if dead else _sought(entry),
                direction=direction,
                kin="" if carves_out else entry.list_name,
                member=item.member,
                watch=Watch(item.span, ""),
                dead=dead,
            )


class CodexRules(RuleFile):
    def __init__(self, path: str, content: bytes, namer: Namer, launch: Launch) -> None:
        self.parsed: RulesFile = parse_rules(content, path)
        if fault := self.parsed.error or self.parsed.doubt:
            effect = "Codex does not start" if self.parsed.error else "its rules are not all known"
            message = f"{fault.reason}, so {effect}. Correct or simplify it."
            raise InputError(message, slug="bad-rule-file", file=path, line=fault.line)
        self._by_start = {entry.span.start: entry for entry in self.parsed.entries if entry.is_alone}
        super().__init__(path, content, namer, finder=self._find)
        self.entries = {rule: self._by_start[rule.span.start] for rule in self.rules}
        self.warnings += dict.fromkeys(
            f"{path}:{entry.place.line}: rules that code makes are applied, but not taken out."
            for entry in self.parsed.entries
            if not entry.is_alone
        )

    def _find(self, source: bytes) -> Iterator[Site]:
        return (_codex_site(entry, source) for entry in self._by_start.values())


def _codex_site(entry: codex.Entry, source: bytes) -> Site:
    pattern = r"\s+".join(f"(?:{'|'.join(map(re.escape, choices))})" for choices in entry.pattern)
    return Site(
        entry.span,
        "entry",
        name=slug(" ".join(word for choices in entry.pattern for word in choices)),
        scopes=(entry.decision,),
        patterns=(rf"(?<![\w-]){pattern}(?![\w-])",),
        direction=_DIRECTIONS[entry.decision],
        kin=entry.decision,
        disable=(with_blank_line(source, *entry.span),),
        watch=Watch(entry.span, ""),
    )


def _sought(entry: claude.Entry) -> tuple[str, ...]:
    """A regex for the calls that the entry may bear on. It errs on the side of too many."""
    if not entry.specifier or entry.is_bare:
        # A command is a case's whole input, with no tool's name in it.
        return ("^",) if entry.tool in ("Bash", "*") else (f"^{re.escape(entry.tool.partition('*')[0])}",)
    text = entry.specifier.removesuffix(":*").removeprefix("domain:")
    if entry.tool == "Bash" and re.fullmatch(r"[\w-]+( [\w-]+)*( \*)?", text):
        # Or `ls *` would seem to bear on `git ls-files`.
        words = r"\s+".join(map(re.escape, text.removesuffix(" *").split()))
        return (rf"(?<![\w-]){words}(?![\w-])",)
    if entry.tool != "Bash":
        text = text.lstrip("!~/").removeprefix("./")
    pieces = (piece.strip(" /") for piece in re.split(r"[*?]+|\[.*?\]", text))
    return ("(?:" + ".*".join(map(re.escape, filter(None, pieces))) + ")",)
