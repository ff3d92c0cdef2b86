"""What is provably wrong with Codex's config.toml and `.rules` files."""

from collections.abc import Iterator, Sequence

from rulerent.agents.codex.config import CodexConfig, read_config
from rulerent.agents.codex.dead_words import dead_word
from rulerent.agents.codex.files import Fault
from rulerent.agents.codex.prefix import Entry
from rulerent.agents.codex.purge import purged
from rulerent.agents.codex.rules import RulesFile, layer_of
from rulerent.agents.launch import Launch
from rulerent.core.finding import Finding, Place, Severity, finding


def rules_findings(launch: Launch, files: Sequence[RulesFile]) -> list[Finding]:
    """A project that is not trusted is judged too, since its faults are there for whoever trusts it."""
    config = read_config(launch)
    findings = [
        _startup("codex-config-invalid", fault, is_loaded=fault in config.faults)
        for fault in dict.fromkeys((*config.faults, *read_config(launch, trusted=True).faults))
    ]
    # A rule that Codex is about to delete covers nothing.
    files = [purged(file, launch) for file in files]
    for file in files:
        findings += _of_file(file, launch, config)
        outer = [other for other in files if _always_loads_with(other, file, launch, config)]
        findings += _of_entries(file, [entry for other in outer for entry in other.entries])
    return findings


def _of_file(file: RulesFile, launch: Launch, config: CodexConfig) -> Iterator[Finding]:
    layer = layer_of(file, launch, config)
    is_loaded = layer is None or layer.is_loaded
    whole = Place(file.shown, 1, file.shown)
    if file.error:
        yield _startup("codex-rules-invalid", file.error, is_loaded=is_loaded)
    if file.is_link:
        consequence = "Codex skips a rules file that is a symbolic link, so none of its rules applies."
        yield finding("codex-rules-link", Severity.ERROR, whole, consequence, "Put a copy in its place.")
    if doubt := file.doubt:
        consequence = f"The rules from here on were not checked: {doubt.reason}."
        remedy = "Check them with `codex execpolicy check`."
        yield finding("codex-rules-unread", Severity.NOTE, doubt.place, consequence, remedy)
    if file.entries and not is_loaded:
        consequence = "You have not trusted this project in Codex, so it applies none of these rules."
        yield finding("codex-untrusted", Severity.WARNING, whole, consequence, "Trust it if you want them.")


def _of_entries(file: RulesFile, outer: list[Entry]) -> Iterator[Finding]:
    """`outer` are the rules of other files that are in force wherever this one is."""
    own, others = _Index(file.entries), _Index(outer)
    order = {id(entry): number for number, entry in enumerate(file.entries)}

    def outranks(one: Entry, other: Entry) -> bool:
        # Of two equal rules the first stays, so that all removals together leave one.
        return _hides(one, other) and (order[id(one)] < order[id(other)] or not _hides(other, one))

    for entry in file.entries:
        if dead := dead_word(entry):
            guards = entry.decision != "allow"
            effect = "It does not guard" if guards else "It does not allow"
            consequence = f"{dead.fault}. {effect} the commands that it seems to."
            severity = Severity.ERROR if guards else Severity.WARNING
            caution = "" if guards else " Its decision is allow, so they then run outside the sandbox."
            yield finding(dead.code, severity, entry.place, consequence, dead.remedy + caution)
        elif not entry.is_alone:
            continue
        elif hider := next((other for other in own.around(entry) if outranks(other, entry)), None):
            yield _hidden(entry, hider, is_removable=True)
        elif hider := next((other for other in others.around(entry) if _idles(other, entry)), None):
            yield _hidden(entry, hider, is_removable=False)


class _Index:
    """Rules by their last word, so that thousands of saved approvals are not compared in pairs."""

    def __init__(self, entries: Sequence[Entry]) -> None:
        self._entries: dict[tuple[int, str], list[Entry]] = {}
        for entry in entries:
            for word in entry.pattern[-1]:
                self._entries.setdefault((len(entry.pattern), word), []).append(entry)

    def around(self, entry: Entry) -> Iterator[Entry]:
        """Those that may cover `entry`, shortest first."""
        for length, choices in enumerate(entry.pattern, 1):
            yield from self._entries.get((length, choices[0]), ())


def _always_loads_with(other: RulesFile, file: RulesFile, launch: Launch, config: CodexConfig) -> bool:
    """A user's rule that this project happens to cover is still needed in every other project."""
    outer, inner = layer_of(other, launch, config), layer_of(file, launch, config)
    if outer is None or inner is None or not outer.is_loaded:
        return False
    if outer is inner:
        return other.shown < file.shown
    return config.layers.index(outer) < config.layers.index(inner)


def _hides(one: Entry, other: Entry) -> bool:
    return one.strength >= other.strength and one.covers(other)


def _idles(outer: Entry, entry: Entry) -> bool:
    """A project's guard that repeats the user's is there for the rest of the team."""
    return _hides(outer, entry) and (entry.decision == "allow" or outer.strength > entry.strength)


def _hidden(entry: Entry, hider: Entry, *, is_removable: bool) -> Finding:
    where = f"line {hider.place.line}" if is_removable else f"{hider.place.file}:{hider.place.line}"
    remedy = "Delete it." if is_removable else "It matters only where that file is absent."
    severity = Severity.WARNING if is_removable else Severity.NOTE
    if hider.strength > entry.strength:
        code, severity = "codex-overridden", Severity.WARNING
        consequence = (
            f"The {hider.decision} rule at {where} matches all that this one does, and the strictest "
            "match wins, however specific the other."
        )
        remedy = "Narrow that rule, or delete this one."
    elif entry.covers(hider):
        code, consequence = "codex-duplicate", f"It repeats the rule at {where}."
    else:
        code, consequence = "codex-covered", f"The broader rule at {where} decides all that this one does."
    place = entry.place
    return Finding(
        code, severity, place.file, place.line, place.text, consequence, remedy, hider.place, is_removable
    )


def _startup(code: str, fault: Fault, *, is_loaded: bool) -> Finding:
    when = "" if is_loaded else " once the project is trusted"
    consequence = f"Codex refuses to start{when}: {fault.reason}."
    return finding(code, Severity.ERROR, fault.place, consequence, f"Correct the file.{fault.hint}")
