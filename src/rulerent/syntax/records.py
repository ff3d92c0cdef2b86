"""Tells the fields of one rule from a holder of several."""

import re

from rulerent.core.rule import Direction
from rulerent.syntax import words
from rulerent.syntax.values import Item, Value

_REGEX_KEY = re.compile(r"(?i)patterns?|regexe?s?|regexps?|re|rx|(pattern|regex)[_-]\w+|\w+_(pattern|regex)")
_OTHER_PATTERN_KEYS = words.word_set(
    "r match matches glob globs path paths command commands cmd contains prefix suffix keyword keywords test"
    " literal word words phrase phrases needle substring expr when from any any_of anyof"
)
_ALL_KEYS = words.word_set("all all_of allof match_all contains_all")
_ACTION_KEYS = ("action", "decision", "verdict", "effect", "behavior")
REMARK_KEYS = words.word_set("reason message msg description desc why hint note comment help suggestion")


def is_regex_key(key: str) -> bool:
    return bool(_REGEX_KEY.fullmatch(key))


def is_pattern_key(key: str) -> bool:
    return is_regex_key(key) or key.lower() in _OTHER_PATTERN_KEYS | _ALL_KEYS


def is_record(value: Value) -> bool:
    """Whether a collection could be the fields of one rule, and not a holder of several."""
    if value.kind == "call":
        return True
    if value.kind == "map":
        if decided_keys(value):
            return False
        entries = {item.key.text.lower(): item.value for item in value.items if item.key}
        named = "id" in entries or "rule_id" in entries
        patterns = [inner for key, inner in entries.items() if is_pattern_key(key)]
        return any(named or inner.is_string or inner.kind == "call" for inner in patterns) or (
            is_group(value) and bool(_ALL_KEYS & entries.keys())
        )
    leaves = [leaf for _, leaf in value.leaves()]
    described = any(
        leaf.kind == "atom" or words.looks_like_prose(leaf.text) or words.decision_word(leaf.text)
        for leaf in leaves
    )
    return 2 <= len(leaves) <= 4 and described and sum(leaf.is_regex for leaf in leaves) == 1


def is_group(value: Value) -> bool:
    """Several patterns with one message or action: `{patterns: [...], message: ...}`."""
    entries = [(item.key.text.lower(), item.value) for item in value.items if item.key]
    lists = [inner for key, inner in entries if is_pattern_key(key) and inner.kind in ("list", "tuple")]
    has_answer = own_decision(value) or any(key in ("message", "msg", "reason") for key, _ in entries)
    return bool(lists and has_answer) and all(item.value.is_string for inner in lists for item in inner.items)


def own_decision(value: Value) -> Direction | None:
    """What a map's `action` says."""
    stated = (item.value for item in value.items if item.key and item.key.text.lower() in _ACTION_KEYS)
    return next((way for inner in stated if (way := words.decision_word(inner.text))), None)


def decided_keys(value: Value) -> list[Item]:
    """The entries of a map from pattern to decision, such as `{rm: deny, curl: ask}`."""
    keyed = ((item.key.text, item) for item in value.items if item.key)
    entries = [item for key, item in keyed if not words.names_setting(key) and not words.is_severity(key)]
    decided = [item for item in entries if item.value.is_string and words.decision_word(item.value.text)]
    return decided if len(decided) > 1 or (len(decided) == len(entries) and not own_decision(value)) else []


def reads_as_rule(value: Value) -> bool:
    """Sets a record apart from a block of settings, such as `{"path": "hook.log", "rotate": true}`."""
    return any(
        leaf.is_regex or is_regex_key(key) or key.lower() in REMARK_KEYS or words.decision_word(leaf.text)
        for key, leaf in value.leaves()
    )
