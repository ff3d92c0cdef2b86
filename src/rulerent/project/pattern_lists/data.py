"""Patterns in JSON, YAML and TOML. Whatever might be one and is passed over gets a note."""

import re
from collections.abc import Sequence

from rulerent.core.rule import Direction
from rulerent.project.pattern_lists.entry import Entry, Findings, Regex
from rulerent.syntax import words
from rulerent.syntax.records import REMARK_KEYS
from rulerent.syntax.site import Site
from rulerent.syntax.values import Item, Value

_PATTERN_KEY = re.compile(r"(?i)patterns?|regexp?s?|regexes|re|rx")
_NAME_KEYS = ("id", "name", "rule_id", "rule")
_ACTION_KEYS = words.word_set("action decision verdict effect behavior")
_IDLE_KEYS = REMARK_KEYS.union(
    _NAME_KEYS,
    words.word_set(
        "title label category family group tags severity level confidence references examples url"
    ),
)
"""Fields that describe a rule, and do not change where it matches."""

Scopes = tuple[str, ...]


def read_data(documents: Sequence[Value], own_name: str, is_optional: bool, named: bool | None) -> Findings:
    """`is_optional` where a glob named the file, so that a rule which is all of it goes with it."""
    reader = _Reader(named)
    for document in documents:
        if _is_record(document) and not _holds_lists(document):
            site = reader.record(Item(document.span, document), document, (), own_name)
            site.shape = "file" if is_optional and len(documents) == 1 else "entry"
        else:
            reader.collection(document, ())
    return reader.found


class _Reader:
    def __init__(self, named: bool | None) -> None:
        self.found, self._named = Findings(), named

    def collection(self, value: Value, scopes: Scopes) -> None:
        if value.kind == "map":
            self._map(value, scopes)
        elif (
            value.kind == "list"
            and scopes
            and (scopes[-1].lower() in _IDLE_KEYS or words.names_plumbing(scopes[-1]))
            and _is_flat(value)
        ):
            self.found.note(f"`{scopes[-1]}` is not read as a list of patterns.", value.span.start)
        else:
            for item in value.items:
                self._member(item, scopes)

    def record(self, item: Item, record: Value, scopes: Scopes, key: str | None = None) -> Site:
        fields = _fields(record)
        patterns = [
            leaf for name in fields if _PATTERN_KEY.fullmatch(name) for _, leaf in fields[name].leaves()
        ]
        unapplied = [name for name, value in fields.items() if not is_accounted_for(name, value.text)]
        for name in unapplied:
            self.found.note_unapplied(name, fields[name].span.start)
        stated = (fields[name].text for name in _NAME_KEYS if name in fields and fields[name].text)
        site = self._add(item, patterns, scopes, next(stated, key))
        self.found.entries[-1] = self.found.entries[-1]._replace(has_conditions=bool(unapplied))
        return site

    def _member(self, item: Item, scopes: Scopes) -> None:
        value = item.value
        # `- pattern: {name: ..., regex: ...}` wraps its record.
        inner = value.items[0].value if value.kind == "map" and len(value.items) == 1 else value
        if value.is_string:
            self._add(item, [value], scopes)
        elif record := next(filter(_is_record, (value, inner)), None):
            self.record(item, record, scopes)
        elif value.kind == "list" and _is_flat(value):
            sure = [one.value for one in value.items if one.value.is_regex]
            self._add(item, sure if len(sure) == 1 else [], scopes)
        elif any(_PATTERN_KEY.fullmatch(name) for name in _fields(value)) or value.kind == "list":
            self.collection(value, scopes)
        else:
            self.found.note(
                "this entry is no string and has no `regex` or `pattern`, so it is passed over.",
                item.span.start,
            )

    def _map(self, value: Value, scopes: Scopes) -> None:
        keyed = [(item.key, item) for item in value.items if item.key]
        strings = [(key, item) for key, item in keyed if item.value.is_string]
        for key, item in keyed:
            if _is_record(item.value) and not _holds_lists(item.value):
                self.record(item, item.value, scopes, key.text)
            elif item.value.is_collection:
                self.collection(item.value, (*scopes, key.text))
            elif item.value.kind == "atom" and item.value.text.startswith("*"):
                self.found.note("an alias of a list or a map is not followed.", item.span.start)
        if len(strings) == len(keyed):
            self._table(strings, scopes)
            return
        for key, item in strings:
            if _PATTERN_KEY.fullmatch(key.text):
                self._add(item, [item.value], scopes, key.text)
            elif key.text.lower() not in _IDLE_KEYS and (key.is_regex or item.value.is_regex):
                self.found.note("this is taken for a setting, not for a pattern.", item.span.start)

    def _table(self, rows: Sequence[tuple[Value, Item]], scopes: Scopes) -> None:
        """Names with their patterns, or patterns with their messages."""
        lead = sum(item.value.is_regex - key.is_regex for key, item in rows)
        named = self._named if self._named is not None or not lead else lead > 0
        for key, item in rows:
            if named is None:
                message = "this is passed over. If it is a rule, say with `named` whether its key is a name."
                self.found.note(message, item.span.start)
            elif named:
                self._add(item, [item.value], scopes, key.text)
            else:
                self._add(item, [key], scopes)
                self.found.note(
                    "this key is read as a pattern, and its value is not applied.", item.span.start
                )

    def _add(self, item: Item, patterns: Sequence[Value], scopes: Scopes, name: str | None = None) -> Site:
        disable = tuple(one.disabled for one in patterns)
        site = Site(item.span, "entry", name, scopes, member=item.member, disable=disable)
        if patterns and all(one.is_string for one in patterns):
            self.found.entries.append(Entry(site, tuple(Regex(one.text) for one in patterns)))
        else:
            self.found.entries.append(Entry(site, (), "it has no one string that is plainly its regex"))
        return site


def repeated_key(value: Value) -> Value | None:
    """A key that its map has twice. Only one of its values would count for whatever reads the file."""
    seen: set[str] = set()
    for item in value.items:
        if item.key and item.key.text in seen:
            return item.key
        if inner := repeated_key(item.value):
            return inner
        seen.update([item.key.text] if item.key else ())
    return None


def _fields(value: Value) -> dict[str, Value]:
    return {item.key.text.lower(): item.value for item in value.items if item.key}


def is_accounted_for(name: str, value: str) -> bool:
    """Whether a field of a record is applied, or need not be."""
    if name in _ACTION_KEYS:
        return words.decision_word(value) is Direction.FLAG
    return name in _IDLE_KEYS or bool(_PATTERN_KEY.fullmatch(name))


def _is_flat(value: Value) -> bool:
    return not any(item.value.is_collection for item in value.items)


def _is_record(value: Value) -> bool:
    patterns = [inner for name, inner in _fields(value).items() if _PATTERN_KEY.fullmatch(name)]
    return bool(patterns) and all(inner.kind != "map" and _is_flat(inner) for inner in patterns)


def _holds_lists(value: Value) -> bool:
    """Outside a list, `{patterns: [...]}` holds rules, and so does `{regex: ..., deny: [...]}`."""
    return any(
        inner.is_collection
        and (_PATTERN_KEY.fullmatch(name) or words.names_rules(name))
        and name != "keywords"
        for name, inner in _fields(value).items()
    )
