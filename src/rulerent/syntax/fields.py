"""Reads one entry of a table: its name, its patterns, and which way it pushes."""

import re
from collections import Counter
from dataclasses import dataclass, field

from rulerent.core.rule import Direction
from rulerent.syntax import words
from rulerent.syntax.values import Item, Value

_REGEX_KEY = re.compile(r"(?i)patterns?|regexe?s?|regexps?|re|rx|(pattern|regex)[_-]\w+|\w+_(pattern|regex)")
_OTHER_PATTERN_KEYS = words.word_set(
    "r match matches glob globs path paths command commands cmd contains prefix suffix keyword keywords test"
    " literal word words phrase phrases needle substring expr when from"
)
_NAME_KEYS = ("id", "name", "rule_id", "ruleid", "rule", "n", "key")
_REMARK_KEYS = words.word_set("reason message msg description desc why hint note comment help suggestion")
_LABEL_KEYS = words.word_set("title label alternative level severity category family group tags tag flags")
_INVERTING_KEY = re.compile(r"negat|invert|unless|must|require|^not\b|[_-]not\b")

Leaves = list[tuple[str, Value]]


@dataclass
class Fields:
    name: str | None = None
    patterns: list[Value] = field(default_factory=list)
    direction: Direction | None = None
    traits: tuple[str, ...] = ()
    """Fields that are not understood, and so may make it push another way than its neighbours."""
    can_disable: bool = True


def is_regex_key(key: str) -> bool:
    return bool(_REGEX_KEY.fullmatch(key))


def _is_pattern_key(key: str) -> bool:
    return is_regex_key(key) or key.lower() in _OTHER_PATTERN_KEYS


def is_record(value: Value) -> bool:
    """Whether a collection could be the fields of one rule, and not a holder of several."""
    if value.kind == "call":
        return True
    if value.kind == "map":
        entries = {item.key.text.lower(): item.value for item in value.items if item.key}
        named = "id" in entries or "rule_id" in entries
        patterns = [inner for key, inner in entries.items() if _is_pattern_key(key)]
        return any(named or inner.is_string or inner.kind == "call" for inner in patterns)
    leaves = [leaf for _, leaf in value.leaves()]
    described = any(
        leaf.kind == "atom" or words.looks_like_prose(leaf.text) or words.decision_word(leaf.text)
        for leaf in leaves
    )
    return 2 <= len(leaves) <= 4 and described and sum(leaf.is_regex for leaf in leaves) == 1


def reads_as_rule(value: Value) -> bool:
    """Sets a record apart from a block of settings, such as `{"path": "hook.log", "rotate": true}`."""
    return any(
        leaf.is_regex or is_regex_key(key) or key.lower() in _REMARK_KEYS or words.decision_word(leaf.text)
        for key, leaf in value.leaves()
    )


def line_direction(text: str) -> tuple[Direction | None, str]:
    """The direction and the leading sign of a rule that is one string: `allow|git status`, `!*.md`."""
    head = re.match(r"\s*([A-Za-z]+)[|:\t ]", text)
    is_verb = head and head[1].lower() not in ("ignore", "skip")
    direction = words.decision_word(head[1]) if head and is_verb else None
    return direction, text[:1] if re.match(r"!|[+-] ", text) else ""


def read_siblings(items: list[Item]) -> list[Fields]:
    unkeyed = Counter(leaf.text for item in items for key, leaf in item.value.leaves() if not key)
    # A word that only one of many entries has is its name. Among a few, it could as well be an action.
    names = {
        text
        for text, count in unkeyed.items()
        if count == 1 and words.looks_like_name(text) and (len(items) > 3 or re.search(r"[_-]", text))
    }
    return [_read(item, names) for item in items]


def _read(item: Item, names: set[str]) -> Fields:
    if item.key is None and not item.value.items:
        direction, sign = line_direction(item.value.text)
        return Fields(None, [item.value], direction, (sign,), item.value.is_string)

    leaves = [(key.lower(), leaf) for key, leaf in item.value.leaves()]
    keyed = (leaf for wanted in _NAME_KEYS for key, leaf in leaves if key == wanted and not leaf.is_regex)
    named = next(keyed, None)
    strings = [
        (key, leaf)
        for key, leaf in leaves
        if leaf.is_string and leaf is not named and key not in _REMARK_KEYS | _LABEL_KEYS
    ]
    sure = [leaf for key, leaf in strings if _is_pattern_key(key)]
    sure = sure or [leaf for _, leaf in strings if leaf.is_regex]
    plain = [leaf for _, leaf in strings if not words.decision_word(leaf.text)]
    fields = Fields(patterns=sure or plain or [leaf for _, leaf in leaves if leaf.is_string])

    if item.key and item.key.is_string:
        named = named or (item.key if words.looks_like_name(item.key.text) or sure else None)
        if item.key.is_regex or not sure:
            # The key is the pattern, or may be. The value may be one too, unless it reads as a message.
            values = [leaf for leaf in plain if not words.looks_like_prose(leaf.text)]
            fields.patterns = [item.key, *(values if not item.key.is_regex else ())]
    elif not sure and len(plain) > 1 and item.value.kind != "list":
        # In ("rm -rf", "a recursive delete", "A") the first field is the pattern, unless it reads as a name.
        if re.fullmatch(r"[a-z]+([_-][a-z\d]+)+", plain[0].text):
            named, plain = named or plain[0], plain[1:]
        fields.patterns = [plain[0], *(leaf for leaf in plain[1:] if not words.looks_like_name(leaf.text))]

    others = [(key, leaf) for key, leaf in leaves if leaf is not named and leaf not in fields.patterns]
    unique = (leaf for _, leaf in others if leaf.is_string and leaf.text in names)
    named = named or next((leaf for leaf in unique if not words.is_vocabulary(leaf.text)), None)
    fields.name = named.text if named else None
    fields.direction, fields.traits = _direction([pair for pair in others if pair[1] is not named])
    opaque = not sure and any(leaf.kind == "code" for _, leaf in leaves)
    inverted = any(_INVERTING_KEY.search(key) for key, _ in leaves)
    fields.can_disable = bool(fields.patterns) and not opaque and not inverted
    return fields


def _direction(others: Leaves) -> tuple[Direction | None, tuple[str, ...]]:
    directions, traits = [], []
    for key, leaf in others:
        word = leaf.text.rpartition(".")[2].lower()
        is_switch = word in ("true", "false")
        if leaf.kind != "code" and (direction := words.decision_word(word)):
            directions.append(direction)
        elif is_switch and (direction := words.decision_word(key)):
            if word == "true" or direction is not Direction.ASK:
                directions.append(direction if word == "true" else direction.opposite)
        elif key in _REMARK_KEYS | _LABEL_KEYS or leaf.text.startswith("re."):
            continue
        elif re.fullmatch(r"[-+]?\d[\d.]*", leaf.text):
            traits.append(f"{key}{'-' if leaf.text[0] == '-' else '+' if leaf.text.strip('+0.') else '0'}")
        elif not (leaf.is_string and " " in leaf.text) and not words.is_severity(leaf.text):
            traits.append(f"{key}={leaf.text}")
    return words.agreed(directions) if directions else None, tuple(traits)
